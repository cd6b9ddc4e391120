#include "repair/build_result.h"

#include <gtest/gtest.h>

namespace cuweld::repair {
namespace {

BuildResult failed_build(bool first_made, bool second_made, const std::string& first_flag = "") {
  return {.configured = true,
          .steps = {{"a.o", {{first_flag}, first_made}}, {"b.o", {{}, second_made}}}};
}

TEST(BuildResult, AStepThatNowWorksProvesAnEditBesideAnotherFault) {
  EXPECT_TRUE(proves(failed_build(false, false), failed_build(true, false)));
  EXPECT_TRUE(proves(failed_build(true, false), failed_build(true, false, "-new")));
}

TEST(BuildResult, AnEditThatNoWorkingStepShowsIsNotProved) {
  EXPECT_FALSE(proves(failed_build(false, true), failed_build(false, true, "-new")));
}

TEST(BuildResult, FixingOneStepWhileBreakingAnotherIsNoProof) {
  EXPECT_FALSE(proves(failed_build(false, true), failed_build(true, false)));
  EXPECT_FALSE(proves(failed_build(false, false), BuildResult{}));
}

}  // namespace
}  // namespace cuweld::repair
