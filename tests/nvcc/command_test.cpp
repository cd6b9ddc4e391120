#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "nvcc/compile_command.h"
#include "nvcc/dry_run.h"
#include "nvcc/tool_options.h"
#include "nvcc/unsupported_command.h"
#include "os/process.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

CompileCommand compile_command(std::string_view line) {
  return read_compile_command(os::split(line, " "));
}

TEST(CompileCommand, KnowsWhereItsResultsGo) {
  EXPECT_EQ(compile_command("-dc src/a.b.cu").object, "a.b.o");
  const CompileCommand command =
      compile_command("-MMD -Iinc -isystem=/x -O3 -x cu -c a.cc -o out/a.obj");
  EXPECT_EQ(command.source, "a.cc");
  EXPECT_EQ(command.dependency_file->path, "out/a.d");
  EXPECT_EQ(command.dependency_file->target, "out/a.obj");
  EXPECT_FALSE(command.dependency_file->with_system_headers);
  EXPECT_EQ(std::ranges::count(command.options, true, &Option::is_path), 3);
}

TEST(CompileCommand, AnythingElseIsRefused) {
  for (const char* line :
       {"a.cu", "-dlink a.o", "-M a.cu", "-c a.cu b.cu", "-c a.cu --keep", "-c a.cu -ptx",
        "-c a.cu -v", "-c a.cu -odir x", "-c a.cu -o a -o b", "-c a.cu -o $x", "-c a.cu -MF x",
        "-c a.cu -Xptxas -optf=x", "-c a.cu -optf missing", "-c a.cu --from-the-future",
        "-c a.cu -fdevice-time-trace=x"}) {
    EXPECT_THROW(compile_command(line), UnsupportedCommand) << line;
  }
}

RC_GTEST_PROP(CompileCommand, IsReadOrRefused, ()) {
  const auto word = rc::gen::element<std::string>("-c", "a.cu", "-", "--", "", "-o", "-I",
                                                  "-=", "-MD", "--x=", "-t");
  try {
    RC_ASSERT(
        !read_compile_command(*rc::gen::container<std::vector<std::string>>(word)).object.empty());
  } catch (const UnsupportedCommand& doubt) {
    RC_ASSERT(*doubt.what() != '\0');
  }
}

TEST(HostOptions, ThoseThatTouchOtherFilesAreRefused) {
  for (const char* option :
       {"--coverage", "-fprofile-use", "-gsplit-dwarf", "-flto", "-save-temps", "@file",
        "-fplugin=x", "-Wp,-MD,x", "-Wa,-al", "-include", "-fsanitize-ignorelist=x"}) {
    EXPECT_THROW(require_known_host_options({option}), UnsupportedCommand) << option;
  }
  EXPECT_NO_THROW(require_known_host_options({"-g", "-fno-rtti", "-isystem", "folder"}));
}

TEST(DryRun, ReadsEachKindOfLine) {
  const DryRun run = read_dry_run(
      "nvcc warning : old\n#$ CICC_PATH=/a b\n#$ -- Filter Dependencies -- > x y.d\n#$ rm /t/x\n"
      "#$ \"$CICC_PATH/cicc\" -D \"A=\\\"(b)\\\"\"  > /t/out 2>/t/err\n",
      "/t");
  EXPECT_EQ(run.messages, "nvcc warning : old\n");
  EXPECT_EQ(run.dependency_file, "x y.d");
  EXPECT_THAT(run.commands,
              testing::ElementsAre(testing::ElementsAre("/a b/cicc", "-D", "A=\"(b)\"")));
}

RC_GTEST_PROP(DryRun, SplitsALineAsTheShellDoesOrRefusesIt, ()) {
  const auto piece = rc::gen::weightedElement<std::string>({{6, "a"},
                                                            {4, " "},
                                                            {2, "\"b c\""},
                                                            {2, "'d\\'"},
                                                            {2, "\\\""},
                                                            {2, "\"\\n\\$\""},
                                                            {1, "\""},
                                                            {1, "\\"},
                                                            {1, "$a"}});
  std::string line = "first ";
  for (const auto& each : *rc::gen::resize(8, rc::gen::container<std::vector<std::string>>(piece)))
    line += each;
  std::string ours;
  try {
    const DryRun run = read_dry_run("#$ " + line, "/t");
    for (const std::string& word : run.commands.at(0)) ours += "[" + word + "]";
  } catch (const UnsupportedCommand&) {
    RC_DISCARD();
  }
  RC_ASSERT(ours == os::run({{"sh", "-c", "printf '[%s]' " + line}}).output);
}

}  // namespace
}  // namespace cuweld::nvcc
