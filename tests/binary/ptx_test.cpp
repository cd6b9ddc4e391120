#include "binary/ptx.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "binary/bytes.h"
#include "binary/ptx_definitions.h"
#include "binary/symbols.h"
#include "binary/writers.h"
#include "os/text.h"

namespace cuweld::binary {
namespace {

using testing::ElementsAre;

// "name kind binding size", with a question mark after the name of what is not defined.
std::vector<std::string> symbols_of(const std::string& text) {
  constexpr const char* kinds[] = {"kernel", "function", "global", "managed", "constant", "shared"};
  constexpr const char* bindings[] = {"local", "weak", "global"};
  std::vector<std::string> lines;
  for (const DeviceSymbol& symbol : read_ptx(text).symbols) {
    lines.push_back(fmt::format("{}{} {} {} {}", symbol.name, symbol.defined ? "" : "?",
                                kinds[static_cast<int>(symbol.kind)],
                                bindings[static_cast<int>(symbol.binding)],
                                symbol.is_variable() ? symbol.size : 0));
  }
  return lines;
}

constexpr std::string_view functions = R"(
  .extern .func ( .param .b32 result ) far ( .param .b32 x ) ;
  .func later ( ) ;
  .weak .func .attribute ( .unified ( 1 , 2 ) ) ( .param .b32 r ) shared ( ) .noreturn { trap ; }
  .visible .entry k ( .param .u64 .ptr .global p ) .maxntid 1 , 1 , 1 .pragma "a;{" ;
    { .shared .b8 inner [ 4 ] ; { call later ; } }
  .func later ( ) { ret ; }
  .section .debug_str { .b8 1 , 2 }
)";

TEST(Ptx, ReadsFunctions) {
  EXPECT_THAT(symbols_of(ptx_text(functions)),
              ElementsAre("far? function global 0", "later function local 0",
                          "shared function weak 0", "k kernel global 0"));
}

TEST(Ptx, ReadsVariables) {
  EXPECT_THAT(symbols_of(ptx_text(R"(
    .file 1 "/home/{me}/.entry.cu"
    .visible .const .align 16 .v4 .f32 table[2][0x10] = {{1, 2}, {3}};
    .global .attribute(.managed) .align 8 .f64 both;
    .extern .shared .align 16 .b8 dynamic[];
    .common .global .u16 a, b[3];
    .global .align 1 .b8 $str[2] = {104, 0};
    .extern .global .u64 far;
    .global .u64 pointer = generic(far);)")),
              ElementsAre("table constant global 512", "both managed local 8",
                          "dynamic? shared global 0", "a global weak 2", "b global weak 6",
                          "far? global global 8", "pointer global local 8"));
}

RC_GTEST_PROP(Ptx, BlanksAndCommentsChangeNothing, ()) {
  const auto blank =
      rc::gen::element<std::string>(" ", "\t", "\r\n", " // } .entry x\n", "//\r", " /* { \" */ ");
  std::string spread = *rc::gen::element<std::string>("", "\xef\xbb\xbf") + *blank;
  for (const char letter : ptx_text(functions)) {
    spread += letter == ' ' ? *blank : std::string(1, letter);
  }
  RC_ASSERT(is_ptx(spread));
  RC_ASSERT(symbols_of(spread) == symbols_of(ptx_text(functions)));
}

TEST(Ptx, IsRefusedIfCutWithinADeclaration) {
  for (const char* cut : {".visible", ".entry k(", ".entry k() { {}", ".global .u32 x"}) {
    EXPECT_THROW(read_ptx(ptx_text(cut)), MalformedError) << cut;
  }
}

TEST(Ptx, IsRelocatableOnlyIfItNeedsALink) {
  const auto linkage = [](std::string_view body) { return ptx_module(ptx_text(body)).linkage; };
  EXPECT_EQ(linkage(".extern .func far();"), Linkage::relocatable);
  EXPECT_EQ(linkage(".extern .func vprintf(); .extern .shared .b8 s[];"), Linkage::whole_program);
}

TEST(Demangle, GivesNamesAsTheSourceHasThem) {
  EXPECT_EQ(demangle("_Z5scaleIfEvPT_i"), "scale<float>(float*, int)");
  EXPECT_EQ(demangle("__nv_static_24__89ba931c_4_k_cu_counter__Z2skv"), "sk()");
  EXPECT_EQ(demangle("__nv_static_24__89ba931c_4_k_cu_counter_calls"), "calls");
  for (const char* plain : {"i", "saxpy", "_Z", "__nv_static_99_x"})
    EXPECT_EQ(demangle(plain), plain);
}

TEST(Demangle, AVeryLongNameKeepsItsScopes) {
  const std::string name = "_ZN7cutlass6KernelI2000" + std::string(2000, 'x') + "EEvT_";
  EXPECT_THAT(demangle(name), testing::StartsWith("cutlass::Kernel<"));
}

// An inline function that reaches a literal through a recursive file-local one. `n` is in all the
// names that the compiler makes up.
os::Digest hash_of_inline(int n, int literal, int factor) {
  const std::string text = R"(.version 8.0 .target sm_90
    .global .b8 $strN[1] = {LITERAL};
    .func helperN() { mov.u64 %rd1, $strN; call helperN; }
    .weak .func f() { .loc 1 N 3
      $L__BBN_1: mul.lo.s32 %r1, %r1, FACTOR; call helperN; bra $L__BBN_1; // callseq N
    })";
  const auto hashes = hash_ptx_definitions(
      os::replace_all(os::replace_all(os::replace_all(text, "N", std::to_string(n)), "LITERAL",
                                      std::to_string(literal)),
                      "FACTOR", std::to_string(factor)));
  EXPECT_EQ(hashes.size(), 1);
  return hashes.at("f");
}

RC_GTEST_PROP(PtxDefinitions, HashAlikeOnlyIfTheyMeanTheSame, ()) {
  const auto number = rc::gen::inRange(0, 3);
  const std::array<int, 2> one = {*number, *number};
  const std::array<int, 2> other = {*number, *number};
  const bool is_alike =
      hash_of_inline(*number, one[0], one[1]) == hash_of_inline(*number, other[0], other[1]);
  RC_ASSERT(is_alike == (one == other));
}

}  // namespace
}  // namespace cuweld::binary
