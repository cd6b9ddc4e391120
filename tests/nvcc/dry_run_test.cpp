#include "nvcc/dry_run.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "os/process.h"

namespace cuweld::nvcc {
namespace {

using testing::ElementsAre;

TEST(DryRun, ReadsEachKindOfLine) {
  const DryRun plan = parse_dry_run(
      "nvcc warning : old\n#$ CICC_PATH=/a b\n#$ -- Filter Dependencies -- > x y.d\n#$ rm /t/x\n"
      "#$ \"$CICC_PATH/cicc\" -D \"A=\\\"(b)\\\"\"  > /t/1_stdout 2>/t/1_stderr\n");
  EXPECT_EQ(plan.messages, "nvcc warning : old\n");
  EXPECT_EQ(plan.dependency_file, "x y.d");
  EXPECT_THAT(plan.commands, ElementsAre(ElementsAre("/a b/cicc", "-D", "A=\"(b)\"")));
  EXPECT_TRUE(plan.has_threads);
  EXPECT_EQ(plan.obstacle, "");
}

TEST(DryRun, KeepsWhatItCanOfAPlanThatNeedsAShell) {
  const DryRun plan = parse_dry_run("#$ TOP=/cuda\n#$ gcc \"$HOME\" > out\n");
  EXPECT_EQ(plan.environment.at("TOP"), "/cuda");
  EXPECT_THAT(plan.commands, ElementsAre(ElementsAre("gcc", "$HOME", ">", "out")));
  EXPECT_EQ(plan.obstacle, "an argument that a shell would expand");
}

RC_GTEST_PROP(DryRun, SplitsALineAsTheShellDoesOrRefusesIt, ()) {
  const auto piece = rc::gen::weightedElement<std::string>({{6, "a"},
                                                            {4, " "},
                                                            {2, "\"b c\""},
                                                            {2, "'d\\'"},
                                                            {2, "\\\""},
                                                            {2, "\"\\n\\$\""},
                                                            {1, "\"\""},
                                                            {1, "\""},
                                                            {1, "\\"},
                                                            {1, "#"},
                                                            {1, "$a"}});
  std::string line = "first ";
  for (const auto& each : *rc::gen::resize(8, rc::gen::container<std::vector<std::string>>(piece)))
    line += each;
  const DryRun plan = parse_dry_run("#$ " + line);
  RC_PRE(plan.obstacle.empty());
  std::string ours;
  for (const std::string& word : plan.commands.at(0)) ours += "[" + word + "]";
  RC_ASSERT(ours == os::run({{"sh", "-c", "printf '[%s]' " + line}}).output);
}

}  // namespace
}  // namespace cuweld::nvcc
