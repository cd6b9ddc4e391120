#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "launcher/compile/assembler_includes.h"
#include "launcher/compile/dependency_file.h"
#include "launcher/keys/base_dirs.h"
#include "launcher/keys/include_directives.h"
#include "launcher/keys/line_markers.h"
#include "launcher/keys/module_id.h"
#include "launcher/keys/preprocessed.h"
#include "launcher/keys/source_locations.h"
#include "os/jobserver.h"

namespace cuweld::launcher {
namespace {

using testing::ElementsAre;

std::string tokens(const std::string& text) { return read_preprocessed(text).tokens; }

std::string text_from(const std::vector<std::string>& pieces) {
  std::string text;
  for (const auto& piece :
       *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
    text += piece;
  return text;
}

TEST(Preprocessed, LayoutAndDeadBlocksDoNotCount) {
  EXPECT_EQ(tokens("# 1 \"a.cu\"\nint a;\n#if 0\n#if 1\nx\n#endif\ny\n#endif\nint b;\n"),
            tokens("\n# 9 \"b.cu\"\n  int a; \n\n# 12\n#if 0\n#endif\nint b;"));
  EXPECT_EQ(tokens("{ a; }"), tokens("{\na;\n}"));
  EXPECT_NE(tokens("#pragma a\nb"), tokens("#pragma a b"));
  EXPECT_NE(tokens("\"a\nb\""), tokens("\"a b\""));
  EXPECT_NE(tokens("// a\nb"), tokens("// a b"));
  EXPECT_NE(tokens("#if 0\n#else\na\n#endif\n"), tokens("#if 0\n#else\nb\n#endif\n"));
  EXPECT_NE(tokens("# 1 \"a.h\" 1 3\nint a;\n"), tokens("# 1 \"a.h\" 1\nint a;\n"));
}

RC_GTEST_PROP(Preprocessed, EveryByteOfARawStringCounts, ()) {
  const std::vector<std::string> layout = {"\n",      " ",        "x",   "# 1\n",
                                           "#if 0\n", "#endif\n", ")\"", "R\"("};
  const std::string before = text_from({"\n", "\"R\"(", ")\"", "f(\"ERROR\");"});
  const std::string one = text_from(layout);
  const std::string other = text_from(layout);
  RC_PRE(one != other);
  RC_ASSERT(tokens(before + "R\"end(" + one + ")end\";") !=
            tokens(before + "R\"end(" + other + ")end\";"));
}

TEST(Preprocessed, ListsOnlyFilesThatWereEntered) {
  const auto headers =
      read_preprocessed("# 0 \"<built-in>\" 1\n# 1 \"a b.h\" 1 3 4\n# 7 \"x.y\"\n# 2 \"a.cu\" 2\n")
          .headers;
  ASSERT_EQ(headers.size(), 1U);
  EXPECT_EQ(headers[0].path, "a b.h");
  EXPECT_TRUE(headers[0].is_system);
}

TEST(Preprocessed, ListsWhatALineDirectiveNames) {
  const Preprocessed text = read_preprocessed(
      "# 0 \"a.cu\"\n# 1 \"/w//\"\n# 1 \"a.cu\"\n# 1 \"k.in\"\n# 7 \"\\303\\266.in\"\n");
  ASSERT_EQ(text.headers.size(), 1U);
  EXPECT_EQ(text.headers[0].path, "k.in");
  EXPECT_THAT(text.named_files, ElementsAre("k.in", "ö.in"));
}

TEST(Preprocessed, KnowsTheClocksStrings) {
  for (const char* text :
       {R"(f("Jan  1 1970");)", R"("23:59:01")", R"("Thu Dec 31 06:30:21 2026")"}) {
    EXPECT_TRUE(has_clock_literal(text)) << text;
  }
  EXPECT_FALSE(has_clock_literal(R"("12:30" "sm 80 2020 and" "2)"));
}

TEST(Assembly, AnySpellingOfAnIncludeIsSeen) {
  for (const char* code : {R"(asm(".INCBIN \"a\""))", R"(asm("nop\n.Include\t\"a\""))",
                           R"(asm("x:.incbin a"))", R"(asm(".irp x,bin"))"}) {
    EXPECT_TRUE(AssemblerIncludes(false, "").are_possible_in(code)) << code;
  }
  EXPECT_FALSE(AssemblerIncludes(false, "").are_possible_in(R"(set.include(1.5); asm(".text");)"));
}

TEST(ModuleId, IsRandomOnlyWithATimeAndAProcess) {
  EXPECT_TRUE(is_random("_8072d85a_4_r_cu_6ee3be9a_12714"));
  for (const char* id : {"_8072d85a_4_r_cu_00000007", "_8072d85a_4_r_cu__Z3addPi",
                         "_8072d85a_13_a_long_one_cu_step_1", "_8072d85a_4_r_cu_6ee3be9a"}) {
    EXPECT_FALSE(is_random(id)) << id;
  }
}

RC_GTEST_PROP(IncludeDirectives, ALineMayBeContinuedAnywhere, ()) {
  std::string text = "%: /* */ include <it>\n";
  for (const std::string_view line_end : {"\\\n", "\\\r\n"}) {
    text.insert(*rc::gen::inRange<std::size_t>(0, std::min(text.find('\\'), text.size() - 1) + 1),
                line_end);
  }
  const std::string joined = with_lines_joined(text);
  RC_ASSERT(std::ranges::count(find_include_directives(joined).headers, IncludeDirective{"it"}) ==
            1);
}

TEST(IncludeDirectives, FindsEveryWayToNameAHeader) {
  EXPECT_THAT(
      find_include_directives(
          "\xEF\xBB\xBF#include <a>\r\n/**/ #\tinclude\"b c.h\"\n#include_next <c>\n"
          "#if __has_include (\"d\") || MY_HAS_INCLUDE(<e>) || __has_include_next(<f>)\n")
          .headers,
      testing::UnorderedElementsAre(IncludeDirective{"a"}, IncludeDirective{"b c.h", true},
                                    IncludeDirective{"c", false, true}, IncludeDirective{"d", true},
                                    IncludeDirective{"e"}, IncludeDirective{"f", false, true}));
  EXPECT_TRUE(find_include_directives("#include NAME\n").includes_by_macro);
}

TEST(IncludeDirectives, KnowsWhatItCannotPredict) {
  for (const char* text :
       {"#if __has_include(NAME)", "#if A && \\\n __has_include(NAME)", "puts(__TIME__);",
        "#define HAS(x) __has_include(x)", "#define HAS __has_include", "#embed \"a\"",
        "# embed NAME", "#if __has_embed(NAME)", "#if X_HAS_INCLUDE(NAME)",
        "#define HAVE __has_include(\"a\")", "#define X_HAS_INCLUDE_A __has_include(A)"}) {
    EXPECT_NE(find_include_directives(text).unpredictable, "") << text;
  }
  for (const char* text :
       {"#ifdef __has_include", "#if defined(__has_include)", "// __has_include(x)",
        "#define X_HAS_INCLUDE(x) __has_include(x)", "#if __TIMESIZE == 64"}) {
    EXPECT_EQ(find_include_directives(text).unpredictable, "") << text;
  }
}

RC_GTEST_PROP(IncludeDirectives, AnIncludeIsFoundAmidAnything, ()) {
  const std::vector<std::string> noise = {"#", "include",       "<", "\"",    "\\", "\n",
                                          " ", "__has_include", "(", "define"};
  const std::string text = text_from(noise) + "\n#include <it>\n" + text_from(noise);
  RC_ASSERT(std::ranges::count(find_include_directives(text).headers, IncludeDirective{"it"}) == 1);
}

TEST(BaseDirs, MoveOnlyWholeFolders) {
  const BaseDirs one("/p/build", "/p");
  const BaseDirs other("/tmp/b", "/q");
  EXPECT_EQ(other.local_path(one.portable_path("/p/build/x.h")), "/tmp/b/x.h");
  EXPECT_EQ(other.local_path(one.portable_path("/p/builder/x.h")), "/q/builder/x.h");
  EXPECT_EQ(other.local_path(one.portable_path("/pp/x.h")), "/pp/x.h");
  EXPECT_EQ(other.local_text(one.portable_text("/p/a.cu(3): see /p/build/b.h")),
            "/q/a.cu(3): see /tmp/b/b.h");
}

TEST(Markers, CountWithoutTheirRoots) {
  const BaseDirs one("/b", "/p");
  const BaseDirs other("/elsewhere/b", "/wö");
  const auto digest = hash_without_base_dirs("# 1 \"/p/a.cu\"\nint a;\n", one).digest;
  EXPECT_EQ(hash_without_base_dirs("# 1 \"/wö/a.cu\"\nint a;\n", other).digest, digest);
  for (const char* text : {"# 2 \"/p/a.cu\"\nint a;\n", "# 1 \"/b/a.cu\"\nint a;\n",
                           "# 1 \"/p/a.cu\"\nint b;\n", "# 1 \"/a.cu\"\nint a;\n"}) {
    EXPECT_NE(hash_without_base_dirs(text, one).digest, digest) << text;
  }
  EXPECT_EQ(with_markers_moved("# 1 \"/w\\303\\266/a.cu\" 3\nf(\"/wö/x\");\n# 2\n", other, one),
            "# 1 \"/p/a.cu\" 3\nf(\"/wö/x\");\n# 2\n");
}

// A library's header, and then the user's code from that line on.
std::optional<std::string> regions(const std::string& code, int line = 1) {
  return location_dependent_code(R"(# 1 "library.h" 1 3
using place_type = decltype(__builtin_source_location());
struct source_location { static source_location current(int line = __builtin_LINE()); };
class error : base { error(source_location at = source_location::current(), T t = {}) {} };
inline void fail(const char* why, source_location at = source_location::current()) {}
struct iterator { iterator(int n = 0) : current() {} };
inline void check(int current) { if (current == 1) { fail("a) or }"); } throw error(); }
# )" + std::to_string(line) + " \"a.cu\" 2\n" +
                                 code);
}

TEST(Places, OnlyCallsThatTakeThemCount) {
  const std::string harmless = "void f(int current) { check(current); puts(R\"(fail\")\"); }\n";
  ASSERT_THAT(regions(harmless), testing::Optional(testing::HasSubstr("throw error()")));
  EXPECT_EQ(regions(harmless, 1), regions(harmless, 2));
  for (const char* code : {"void f() { fail(0); }", "void f() { throw error(); }",
                           "int f() { return __builtin_LINE(); }",
                           "void f() { g(1'0, source_location::current()); }"}) {
    ASSERT_TRUE(regions(code)) << code;
    EXPECT_NE(regions(code, 1), regions(code, 2)) << code;
  }
}

TEST(Places, AnyLineCountsIfACallCouldGoUnnamed) {
  for (const char* code :
       {"struct S { int n = __builtin_LINE(); };", "struct S { int n{__builtin_LINE()}; };",
        "struct S { int n = T{}.f(__builtin_LINE()); };", "void f(int n = __builtin_LINE());",
        "using E = error;", "void f(error);", "class mine : error {};", "void f() { (fail)(0); }",
        "auto f = [](int n = __builtin_LINE()) {};",
        ("# 1 \"b.h\" 3\nstruct text { text(const char*, int = __builtin_LINE()); }; void "
         "log(text);"),
        "# 1 \"b.h\" 3\nstruct F { void operator()(int n = __builtin_LINE()); };"}) {
    EXPECT_EQ(regions(code), std::nullopt) << code;
  }
}

TEST(Places, AnAssertCountsOnlyWhereItTakesACallersLine) {
  const std::string check =
      "(bool(a == 1) ? void(0) : f(__builtin_FILE (), __builtin_LINE (), __extension__ 0))";
  const std::string statements = "int g(int a) { if (a) " + check + "; return " + check + ", a; }";
  ASSERT_TRUE(regions(statements));
  EXPECT_EQ(regions(statements, 1), regions(statements, 2));
  for (const std::string& code :
       {"void g(int n = (" + check + ", 1));", "struct S { int n = (" + check + ", 1); };",
        "struct S { int n{(" + check + ", 1)}; };"}) {
    EXPECT_EQ(regions(code), std::nullopt) << code;
  }
}

RC_GTEST_PROP(Places, ACallIsNeverOverlooked, ()) {
  const std::vector<std::string> noise = {"(", ")", "{", "}", "=", ";", " x ", "\n", "\"\"", "["};
  const std::string code = text_from(noise) + " fail(0)" + text_from(noise);
  RC_ASSERT(!regions(code, 1) || regions(code, 1) != regions(code, 2));
}

TEST(DependencyFile, ReadsGccsEscapes) {
  EXPECT_THAT(read_prerequisites("x: a\\ b.h \\\n c\\#$$.h\n"), ElementsAre("a b.h", "c#$.h"));
}

TEST(Jobserver, TheLastAddressBeforeTheVariablesCounts) {
  EXPECT_EQ(os::jobserver_address(
                "-j --jobserver-fds=3,4 --jobserver-auth=fifo:/x -- --jobserver-auth=5,6"),
            "fifo:/x");
  EXPECT_EQ(os::jobserver_address("-j4"), std::nullopt);
}

}  // namespace
}  // namespace cuweld::launcher
