#include "nvcc/toolkit.h"

#include <gmock/gmock.h>

#include "nvcc/releases.h"
#include "os/environment.h"
#include "os/error.h"

namespace cuweld::nvcc {
namespace {

namespace fs = std::filesystem;
using arch::Features;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Installed : public testing::TestWithParam<const char*> {};

TEST_P(Installed, AgreesWithTheTable) {
  const fs::path root = fs::path(TOOLS) / (std::string("cuda-") + GetParam());
  if (!fs::exists(root)) GTEST_SKIP() << root << " is not installed";
  const Toolkit toolkit = query_toolkit(root / "bin/nvcc");
  const Release& release = *find_release(toolkit.version);

  EXPECT_EQ(toolkit.version.text(), GetParam());
  EXPECT_THAT(toolkit.full_version, testing::StartsWith(toolkit.version.text() + "."));
  EXPECT_EQ(toolkit.root, fs::canonical(root));
  EXPECT_EQ(toolkit.max_gcc, release.max_gcc);
  EXPECT_EQ(toolkit.max_clang, release.max_clang);
  EXPECT_TRUE(fs::exists(toolkit.library_directories.back() / "libcudart_static.a"));
  for (int number = 10; number < 130; ++number) {
    for (const Features features : {Features::baseline, Features::family, Features::specific}) {
      const arch::Architecture target{number, features};
      EXPECT_EQ(toolkit.supports(target), release.supports(target)) << target.text();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Toolkit, Installed, testing::Values("12.0", "12.6", "13.0", "13.2"));

TEST(Toolkit, AnotherProgramIsRefused) {
  EXPECT_THAT([] { query_toolkit(os::find_program("cmake").value()); },
              ThrowsMessage<os::Error>(HasSubstr("does not answer as nvcc does")));
}

}  // namespace
}  // namespace cuweld::nvcc
