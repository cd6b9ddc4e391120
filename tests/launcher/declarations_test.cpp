#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "launcher/declarations/key.h"
#include "launcher/keys/front_end_key.h"
#include "launcher/keys/module_id.h"
#include "launcher/keys/prefix_maps.h"
#include "launcher/keys/ptx_line_info.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr UnusedCode optimised = {.is_removed = true, .counts_enumerators = false};

constexpr std::string_view library = R"(# 0 "a.cu"
# 1 "/usr/include/lib.h" 1 3
typedef unsigned long size_t;
void fail(const char*, int);
namespace std { template <class T> struct vector { T* data; int size(); }; template <class T> T max(T); }
# 1 "a.h" 1
)";

std::string translation_unit(std::string_view header, std::string_view source) {
  return std::string(library).append(header).append("\n# 2 \"a.cu\" 2\n").append(source);
}

DeclarationKey declaration_key(std::string_view header, std::string_view source = "",
                               UnusedCode unused = optimised) {
  const std::string text = translation_unit(header, source);
  return {Declarations(text, ""), unused};
}

// `@` stands for 1 before the edit, and for 2 after it.
bool edit_matters(const std::string& header, std::string_view source = "",
                  UnusedCode unused = optimised) {
  return declaration_key(os::replace_all(header, "@", "1"), source, unused).digest() !=
         declaration_key(os::replace_all(header, "@", "2"), source, unused).digest();
}

TEST(DeclarationKey, LeavesOutWhatIsNotNamed) {
  for (const char* header : {
           "int f(int a@);",
           "struct S; S* f(S* a, size_t b = @);",
           "extern \"C\" { void f(char a@); }",
           "struct Key {}; void f(const std::vector<Key>& a@);",
           "template <class U> struct Box {}; template <class U> void f() { Box<U> b[@]; }",
           "inline int f(int x) { int max = x; return max + @; }",
           "static __attribute__((device)) int f() { return @; }",
           "template <class T, int N = (1 > 2)> T f(std::vector<T> v) { return v.size() + @; }",
           "struct S { std::vector<int> v; int a[@]; virtual int g(); };",
           "struct S { int a[@]; S() {} };",
           "namespace a { namespace b { inline int f() { return @; } } }",
           "typedef int (*f)(char[@]);",
           "using f = int[@];",
           "constexpr int f = @;",
           "enum E { a, b@ };",
       }) {
    EXPECT_FALSE(edit_matters(header)) << header;
    EXPECT_TRUE(edit_matters(header, "auto x = f; S s; E e = b1;")) << header;
  }
}

TEST(DeclarationKey, KeepsWhatActsUnnamed) {
  for (
      const char* header : {
          "int f() { return @; }",
          "static int x = @;",
          "struct S { S(int); }; const int n = 1; static S s@(n);",
          "struct S { S(int); }; const int a = 1, b = 2; static S s@(a * b);",
          "struct S {}; inline int operator+(S, S) { return @; }",
          "inline int begin(int) { return @; }",
          "inline int f() { return std::max(@); }",
          "inline int f(std::vector<int> v) { return v.size() + @; }",
          "inline void f() { auto g = [] { return @; }; }",
          "inline void f() { struct L { int a[@]; }; }",
          "enum { a = @ };",
          "void f(struct New@*);",
          "__attribute__((used)) inline int f() { return @; }",
          "#pragma omp declare simd\ninline int f() { return @; }",
          "template <class T> struct S { int f() { return @; } }; template struct S<int>;",
          "template <int> __attribute__((global)) void k() {} inline void f() { k<@>(); }",
          ("template <int> __attribute__((global)) void k() {} template <auto> struct P; using A = "
           "P<k<@>>;"),
          "template <int> struct R { static int n; }; struct S : R<@> {};",
          "struct S { friend int f(S) { return @; } };",
          "static_assert(@);",
          "constexpr int n = @; void f() {\n#pragma unroll n\nfor (;;); }",
          "struct S { std::vector<char[@]> v; S() {} };",
          ("template <class U> struct O { struct I; }; template <class U> struct O<U>::I { int f() "
           "{ return @; } }; template struct O<int>;"),
          "namespace { extern \"C\" int f() { return @; } }",
          ("template <int N> struct A { static const int n = N; }; template <int N, int = A<N>::n> "
           "struct B; using C = B<@>;"),
          "extern const int v; const int v = @;",
          "namespace n { struct R { R(int); }; } using n::R; static const R r = @;",
          ("namespace n { struct A {}; template <class U> int g(A, U); } inline void f() { "
           "g(n::A(), @); }"),
          "template <int> struct Traits { using type = int; }; using A = Traits<@>::type;",
          "struct Key {}; struct S { std::vector<Key> v[@]; };",
          "struct Key {}; template <class U> void f() { std::vector<Key> v[@]; }",
          ("struct C {}; struct Ids { static const int C = 1; }; struct R { R(int, int); }; static "
           "R r(Ids::C, @);"),
          "inline void f() { static const int table[] = {@}; }",
      }) {
    EXPECT_TRUE(edit_matters(header)) << header;
  }
}

TEST(DeclarationKey, TellsMembersApart) {
  EXPECT_FALSE(edit_matters("struct S { int a; int f() { return a + @; } };", "S s;"));
  EXPECT_FALSE(edit_matters("template <class T> struct S { int f() { return @; } };", "S<int> s;"));
  for (const char* members :
       {"int a[@];", "S() { fail(0, @); }", "~S() { fail(0, @); }", "virtual int f() { return @; }",
        "operator int() { return @; }", "int get() { return @; }", "int size() { return @; }"}) {
    EXPECT_TRUE(edit_matters(std::string("struct S {") + members + "};", "S s;")) << members;
  }
  // An instance of the class may be unable to declare it.
  EXPECT_TRUE(edit_matters("template <class T> struct S { typename T::a@ f(); };", "S<int> s;"));
}

TEST(DeclarationKey, KeepsUnusedStaticsWithoutOptimisation) {
  for (const char* header : {"static int f() { return @; }", "namespace { int f() { return @; } }",
                             "static const int f = @;"}) {
    EXPECT_FALSE(edit_matters(header)) << header;
    EXPECT_TRUE(edit_matters(header, "", {.is_removed = false})) << header;
  }
}

TEST(DeclarationKey, LeavesOutLineNumbersOfCodeThatNeverRuns) {
  const std::string header =
      R"(inline void f() { std::max(1); fail("a.h", @); } inline void g() { f(); })";
  EXPECT_FALSE(edit_matters(header));
  EXPECT_TRUE(edit_matters(header, "void h() { g(); }"));
  EXPECT_TRUE(edit_matters(os::replace_all(header, "a.h", "rows")));
  EXPECT_TRUE(edit_matters(os::replace_all(header, "@", "@00")));  // 200 is no `char`.
  EXPECT_TRUE(edit_matters(header + " inline void h() { std::max<f>(); }"));
  EXPECT_FALSE(edit_matters(header, "void h() { g(); }", {.is_device_pass = true}));
  EXPECT_TRUE(edit_matters("__attribute__((device)) " + header, "void h() { g(); }",
                           {.is_device_pass = true}));
}

TEST(DeclarationKey, HoldsTheValuesAndTheRangeOfEnumerators) {
  const auto differ = [](std::string_view before, std::string_view after, std::string_view source) {
    return declaration_key(before, source).digest() != declaration_key(after, source).digest();
  };
  EXPECT_FALSE(differ("enum E { a, b, c };", "enum E { a, b, n, c };", "E e = b;"));
  EXPECT_TRUE(differ("enum E { a, b, c };", "enum E { a, b, n, c };", "E e = c;"));
  EXPECT_TRUE(differ("enum E { a, b };", "enum E { a, b, n };", "E e = b;"));
  EXPECT_TRUE(differ("enum E { a, b, c };", "enum E { a, b, c, n = -1 };", "E e = b;"));
  EXPECT_TRUE(differ("enum E { a, b, c };", "enum E { a, b, c, n };",
                     "void f(E e) { switch (e) { case a: case b: case c:; } }"));
  EXPECT_TRUE(differ("enum E { a, b, c };", "enum E { a, b, c, n };",
                     "void f(E e) { switch (e) { case 0: case 1: case 2:; } }"));
  EXPECT_TRUE(differ("enum E { a, b, c };", "enum E { a, b, c, n };",
                     "template <E> auto f() { return __PRETTY_FUNCTION__; }"));
}

// The part of the new header that has to be checked.
std::optional<std::string> checked(std::string_view before, const std::string& after) {
  const DeclarationKey earlier = declaration_key(before, "E e;");
  const DeclarationKey now = declaration_key(after, "E e;");
  EXPECT_EQ(earlier.digest(), now.digest());
  const std::optional<Prefix> prefix = now.prefix_to_check(earlier.outline());
  if (!prefix) return std::nullopt;
  return after.substr(0, std::max(prefix->size, library.size()) - library.size()) +
         std::string(prefix->open_braces, '}');
}

TEST(DeclarationKey, ChecksAsFarAsAChangeCanReach) {
  EXPECT_EQ(checked("int a();", "int a();"), "");
  EXPECT_EQ(checked("int a(); int z();", "int a(); int b(); int z();"), "int a(); int b();");
  EXPECT_EQ(checked("namespace n { int z(); }", "namespace n { int b(); int z(); }"),
            "namespace n { int b();}");
  EXPECT_EQ(checked("int z(int n);", "struct S { int n; }; int z(int n);"), "struct S { int n; };");
  EXPECT_EQ(checked("char b(); int z();", "int b(); char b(); int z();"), "int b(); char b();");
  EXPECT_EQ(checked("using V = int; using U = V; void f(U); int z();",
                    "using U = V; void f(U); int z();"),
            "using U = V; void f(U);");
  EXPECT_EQ(checked("enum E { a, b, z = 15 };", "enum E { a, x = 8, b, z = 15 };"), std::nullopt);
  EXPECT_EQ(checked("enum E { a, b, c, d };", "enum E { a, b, c };"), std::nullopt);
}

TEST(Declarations, RefusesWhatItCannotBeSureOf) {
  for (const std::string& header :
       {std::string("int f() <% %>"), std::string("// kept"), std::string("int a[(1];"),
        std::string("char* s = \"open"), std::string("#pragma GCC optimize 0"),
        std::string("void g() __attribute__((alias(\"f\")));"),
        std::string(300, '{') + std::string(300, '}')}) {
    EXPECT_THROW(declaration_key(header), UnreadableSource) << header;
  }
}

// Text with balanced brackets, so that it reaches the reader.
std::string random_code() {
  const std::vector<std::string> pieces = os::split(
      "( ) [ ] { } < > >> ; ; , = : :: ~ * & -> ... a b S 1 \"s\" R\"(;})\" int static inline "
      "const struct enum typedef template namespace extern using operator friend public switch "
      "case __attribute__ decltype requires this \n#pragma\tunroll\n",
      " ");
  std::string text;
  std::string closers;
  for (const auto& piece :
       *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))) {
    if (const std::size_t kind = std::string_view("([{").find(piece); kind != std::string::npos)
      closers += ")]}"[kind];
    if (!os::contains(")]}", piece)) {
      text += os::replace_all(piece, "\t", " ") + ' ';
    } else if (!closers.empty()) {
      text += closers.back();
      closers.pop_back();
    }
  }
  return text.append(closers.rbegin(), closers.rend());
}

RC_GTEST_PROP(Declarations, EveryTokenHasOneOwner, ()) {
  const std::string text = translation_unit(random_code(), "");
  const Declarations declarations(text, "");
  std::vector<int> owners(declarations.tokens().size());
  for (Index index = 0; index < declarations.size(); ++index)
    declarations.for_each_own_token(index, [&](Index token) { ++owners.at(token); });
  RC_ASSERT(std::ranges::all_of(owners, [](int count) { return count == 1; }));
}

RC_GTEST_PROP(DeclarationKey, NoCodeHidesADefinitionAfterIt, ()) {
  RC_ASSERT(edit_matters(random_code() + "; int defined = @;"));
}

std::optional<cache::Key> key_of_c(const std::string& device_c, std::string_view source = "") {
  const std::string text = translation_unit(source, "");
  return front_end_key(device_c, annotated_declarations(Declarations(text, "")),
                       "_01234567_4_a_cu_first", nullptr);
}

TEST(FrontEndKey, HoldsOnlyWhatDeviceCodeUses) {
  const auto differ = [](const std::string& code) {
    return key_of_c(os::replace_all(code, "@", "1")) != key_of_c(os::replace_all(code, "@", "2"));
  };
  const std::string kernel = "__global__ void k(struct S* s, enum E* e) { *e = a; }";
  EXPECT_FALSE(differ("struct Host { union { int a[@]; }; }; enum E { a, b@ };" + kernel));
  EXPECT_FALSE(differ("# @ \"a.h\"\nvoid k() { int __cuda_local_var_@_3_non_const_x; }"));
  EXPECT_TRUE(differ("struct T { int a[@]; }; struct S { struct T t; };" + kernel));
  EXPECT_TRUE(differ("enum E { a = @, b = 9 };" + kernel));
  EXPECT_TRUE(differ("void k() { printf(\"__@_2_x\"); }"));
}

TEST(FrontEndKey, TakesFromTheSourceWhatTheCLacks) {
  const std::string code = "void _Z6kernelv() {}";
  EXPECT_NE(key_of_c(code, "__attribute__((maxnreg(32))) void kernel() {}"),
            key_of_c(code, "__attribute__((maxnreg(40))) void kernel() {}"));
  EXPECT_EQ(key_of_c(code, "__attribute__((maxnreg(n))) void other() {}"), key_of_c(code));
  EXPECT_EQ(key_of_c(code, "__attribute__((maxnreg(n))) void kernel() {}"), std::nullopt);
  EXPECT_TRUE(key_of_c(code, "__attribute__((access(read_only, 1))) int operator+(char*, S);"));
  EXPECT_TRUE(key_of_c(code, "__attribute__((launch_bounds(P<1, 2, 3>::n, 2))) void kernel() {}"));
  const std::string with_nan = "float f() { return __builtin_nanf(\"\"); }";
  EXPECT_NE(key_of_c(with_nan, "constexpr int bits = 1;"),
            key_of_c(with_nan, "constexpr int bits = 2;"));
  EXPECT_EQ(key_of_c(with_nan, "int host() { return 1; }"), key_of_c(with_nan));
}

TEST(PtxLineInfo, MovesFilesAndRenamesAcrossLines) {
  const std::string ptx =
      "\n\t.file\t1 \"/one/a.cu\"\n\t.file\t2 \"/other/b.h\"\n"
      "\t.section\t.debug_str\n.b8 95,97\n.b8 98,0\n";
  EXPECT_THAT(files_in_ptx(with_files_moved(ptx, {"/one", "/one"}, {"/twö", "/twö"})),
              testing::ElementsAre(std::pair(1, "/twö/a.cu"), std::pair(2, "/other/b.h")));
  EXPECT_THAT(with_module_id_in_ptx(ptx, "_ab", "_0z"),
              testing::EndsWith(".b8 95,48\n.b8 122,0\n"));
}

TEST(PrefixMaps, TheLastThatMatchesWins) {
  const PrefixMaps maps(
      {"-ffile-prefix-map=/a=x", "-fdebug-prefix-map=/a/b=y", "-fmacro-prefix-map=/a=z"});
  EXPECT_EQ(maps.applied_to("/a/b/c"), "y/c");
  EXPECT_EQ(maps.applied_to("/a/c"), "x/c");
  EXPECT_EQ(maps.applied_to("/c"), "/c");
}

TEST(ModuleId, ARandomOneIsPaddedUnlessItsLengthIsInTheCode) {
  const std::string random = "_01234567_4_a_cu_89abcdef_321";
  std::string id = random;
  std::string code = "#define NAME _GLOBAL__N_" + random;
  ASSERT_TRUE(pad_random_id(id, code));
  EXPECT_EQ(code, "#define NAME _GLOBAL__N__01234567_4_a_cu_89abcdef_0000321");
  EXPECT_TRUE(is_random(id));
  code = "/* 40_GLOBAL__N_" + random + " */";
  EXPECT_FALSE(pad_random_id(id = random, code));
}

}  // namespace
}  // namespace cuweld::launcher
