#include "launcher/keys/tool_hash.h"

#include <gtest/gtest.h>

#include "os/files.h"

namespace cuweld::launcher {
namespace {

TEST(ToolHash, IsTheContentWhereverAndWheneverItWasWritten) {
  const os::ScratchFolder folder;
  const cache::Store store({.folder = folder.path() / "cache", .limit = 1 << 20});
  const auto tool = folder.path() / "tool";
  std::string bytes(300'000, 'a');
  os::write_file(tool, bytes);
  EXPECT_EQ(hash_of_tool(tool, nullptr), os::hash(bytes));
  for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(hash_of_tool(tool, &store), os::hash(bytes));
  EXPECT_EQ(store.usage().entries, 1U);

  const auto written = std::filesystem::last_write_time(tool);
  bytes.back() = 'b';
  os::write_file(tool, bytes);
  std::filesystem::last_write_time(tool, written);
  EXPECT_EQ(hash_of_tool(tool, &store), os::hash(bytes));
}

TEST(ToolHash, IsEmptyForWhatIsNoFile) {
  const os::ScratchFolder folder;
  EXPECT_EQ(hash_of_tool(folder.path(), nullptr), std::nullopt);
  EXPECT_EQ(hash_of_tool(folder.path() / "missing", nullptr), std::nullopt);
}

}  // namespace
}  // namespace cuweld::launcher
