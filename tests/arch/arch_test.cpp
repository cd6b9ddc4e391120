#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <fstream>
#include <sstream>

#include "arch/architecture.h"
#include "arch/compatibility.h"
#include "arch/version.h"

namespace cuweld::arch {
namespace {

Architecture named(std::string_view text) { return Architecture::parse(text).value(); }

Architecture any_architecture() {
  return {*rc::gen::elementOf(std::vector(known_gpus().begin(), known_gpus().end())),
          *rc::gen::element(Features::baseline, Features::family, Features::specific)};
}

TEST(Architecture, ReadsEverySpelling) {
  for (const char* text : {"90", "9.0", "sm_90", "SM90", "compute_90", "lto_90"}) {
    EXPECT_EQ(Architecture::parse(text), Architecture{90}) << text;
  }
  EXPECT_EQ(named("10.0f"), (Architecture{100, Features::family}));
  EXPECT_EQ(named("sm_90A"), (Architecture{90, Features::specific}));
}

TEST(Architecture, RejectsOtherText) {
  for (const char* text : {"", "9", "sm_", "90b", "-90", "9.00", "1000", "90 ", "native"}) {
    EXPECT_EQ(Architecture::parse(text), std::nullopt) << text;
  }
}

RC_GTEST_PROP(Architecture, ReadsWhatItWrites, ()) {
  const Architecture architecture = any_architecture();
  RC_ASSERT(Architecture::parse(architecture.real_name()) == architecture);
  RC_ASSERT(Architecture::parse(architecture.virtual_name()) == architecture);
  RC_ASSERT(!architecture.generation().empty());

  const int kinds = *rc::gen::inRange(0, 3);
  const Request request{architecture, kinds != 1, kinds != 2};
  RC_ASSERT(Request::parse(request.text()) == request);
}

TEST(Request, ReadsWhichKindsOfCodeAreWanted) {
  EXPECT_EQ(Request::parse("8.6+PTX"), (Request{{86}, true, true}));
  EXPECT_EQ(Request::parse("compute_86"), (Request{{86}, false, true}));
  EXPECT_EQ(Request::parse("all-major"), std::nullopt);
}

TEST(Version, ComparesByNumberAndIgnoresThePatch) {
  EXPECT_EQ(Version::parse("12.6.85"), (Version{12, 6}));
  EXPECT_LT(Version::parse("3.9").value(), Version::parse("3.22").value());
  EXPECT_EQ(Version::parse("12"), std::nullopt);
  EXPECT_EQ(Version::parse("-1.0"), std::nullopt);
}

TEST(Compatibility, AgreesWithThePackageAndWithNvlink) {
  std::ifstream cases(SHARED_CASES "/architectures.txt");
  int rows = 0;
  for (std::string line; std::getline(cases, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    std::string code;
    std::string gpu;
    std::string sass;
    std::string ptx;
    std::istringstream(line) >> code >> gpu >> sass >> ptx;
    EXPECT_EQ(sass_runs_on(named(code), named(gpu)), sass == "yes") << line;
    EXPECT_EQ(ptx_runs_on(named(code), named(gpu)), ptx == "yes") << line;
    ++rows;
  }
  EXPECT_GT(rows, 20);
}

RC_GTEST_PROP(Compatibility, PtxGoesWhereverMachineCodeDoes, ()) {
  const Architecture code = any_architecture();
  const Architecture gpu{any_architecture().number};
  RC_ASSERT(!sass_runs_on(code, gpu) || ptx_runs_on(code, gpu));
  RC_ASSERT(!ptx_runs_on(code, gpu) || code.number <= gpu.number);
}

}  // namespace
}  // namespace cuweld::arch
