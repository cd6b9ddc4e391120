#include "repair/change.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "os/error.h"
#include "os/files.h"
#include "os/process.h"
#include "repair/editable_copy.h"

namespace cuweld::repair {
namespace {

namespace fs = std::filesystem;

TEST(Patch, GitAppliesItWhateverTheLinesAndTheNames) {
  const std::vector<std::string> lines = {"a\n",    "b\n",       "c\r\n", "\n",
                                          "-- x\n", "caf\xE9\n", "+\n"};
  const std::vector<std::string> names = {"plain", "a b", "é", "q\"t\t"};
  const os::ScratchFolder folder;
  std::mt19937 random(1);
  std::vector<Change> changes;
  for (std::size_t index = 0; index < 200; ++index) {
    Change change{names[index % names.size()] + std::to_string(index)};
    for (auto count = random() % 40; count > 0; --count) {
      const std::string& line = lines[random() % lines.size()];
      if (random() % 12 != 0) change.before += line;
      if (random() % 12 != 0) change.after += line;
    }
    if (random() % 3 == 0) change.before += "end";
    if (random() % 3 == 0) change.after += "end";
    os::write_file(folder.path() / change.file, change.before);
    if (change.before != change.after) changes.push_back(change);
  }
  os::write_file(folder.path() / "patch", as_patch(changes));

  const os::Outcome outcome = os::run({{"git", "apply", "patch"}, folder.path()});
  ASSERT_TRUE(outcome.succeeded()) << outcome.output;
  for (const Change& change : changes)
    EXPECT_EQ(os::read_file(folder.path() / change.file), change.after);
}

TEST(Write, OneEditedFileKeepsAllFromBeingWritten) {
  const os::ScratchFolder folder;
  os::write_file(folder.path() / "a", "old");
  os::write_file(folder.path() / "b", "edited");
  EXPECT_THROW(write({{"a", "old", "new"}, {"b", "old", "new"}}, folder.path()), os::Error);
  EXPECT_EQ(os::read_file(folder.path() / "a"), "old");
  EXPECT_EQ(os::read_file(folder.path() / "b"), "edited");
}

auto identity_of(const fs::path& file) {
  struct stat status = {};
  stat(file.c_str(), &status);
  std::string note(16, ' ');
  getxattr(file.c_str(), "user.note", note.data(), note.size());
  return std::tuple(status.st_uid, status.st_gid, status.st_mode, status.st_nlink, note);
}

std::ptrdiff_t count_files(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST(Write, AFileKeepsItsOwnerModeAttributesAndLinks) {
  for (const bool has_twin : {false, true}) {
    for (const char* after : {"", "x", "a text that is longer"}) {
      const os::ScratchFolder folder;
      const fs::path file = folder.path() / "file";
      os::write_file(file, "old");
      fs::create_symlink("file", folder.path() / "link");
      if (has_twin) fs::create_hard_link(file, folder.path() / "twin");
      ASSERT_TRUE(geteuid() != 0 || chown(file.c_str(), 1234, 5678) == 0);
      fs::permissions(file, fs::perms(02750));
      setxattr(file.c_str(), "user.note", "mine", 4, 0);
      const auto identity = identity_of(file);

      write({{"link", "old", after}}, folder.path());

      EXPECT_EQ(os::read_file(has_twin ? folder.path() / "twin" : file), after);
      EXPECT_EQ(identity_of(file), identity);
      EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
      EXPECT_EQ(count_files(folder.path()), has_twin ? 3 : 2);
    }
  }
}

// A limit on the size of files stands in for the disk.
TEST(Write, AFullDiskLeavesEveryFileAsItWas) {
  for (const bool has_twin : {false, true}) {
    const os::ScratchFolder folder;
    os::write_file(folder.path() / "a", "old");
    os::write_file(folder.path() / "b", "old");
    if (has_twin) fs::create_hard_link(folder.path() / "b", folder.path() / "twin");
    rlimit usual = {};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight = {100, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);

    setrlimit(RLIMIT_FSIZE, &tight);
    const std::vector<Change> changes = {{"a", "old", "new"}, {"b", "old", std::string(999, 'x')}};
    EXPECT_THROW(write(changes, folder.path()), os::Error);
    setrlimit(RLIMIT_FSIZE, &usual);

    EXPECT_EQ(os::read_file(folder.path() / "a"), "old");
    EXPECT_EQ(os::read_file(folder.path() / "b"), "old");
    EXPECT_EQ(count_files(folder.path()), has_twin ? 3 : 2);
  }
}

TEST(Write, TwoNamesOfOneFileCannotGetDifferentTexts) {
  const os::ScratchFolder folder;
  os::write_file(folder.path() / "a", "old");
  fs::create_hard_link(folder.path() / "a", folder.path() / "b");
  EXPECT_THROW(write({{"a", "old", "one"}, {"b", "old", "two"}}, folder.path()), os::Error);
  EXPECT_EQ(os::read_file(folder.path() / "a"), "old");
}

TEST(EditableCopy, NoEditGetsThroughALinkToTheUsersFiles) {
  const os::ScratchFolder user;
  const os::ScratchFolder copy;
  os::write_file(user.path() / "f", "old");
  fs::create_symlink(user.path() / "f", copy.path() / "f");
  EXPECT_EQ(EditableCopy(copy.path()).edited({}, {{copy.path() / "f", {0, 3}, "new"}}),
            std::nullopt);
}

TEST(EditableCopy, AnyVersionCanBeWrittenAgain) {
  const os::ScratchFolder copy;
  const fs::path file = copy.path() / "f";
  os::write_file(file, "old");
  EditableCopy editable(copy.path());
  editable.write(editable.edited({}, {{file, {0, 1}, "c"}}).value());
  EXPECT_EQ(os::read_file(file), "cld");
  editable.write({});
  EXPECT_EQ(os::read_file(file), "old");
}

}  // namespace
}  // namespace cuweld::repair
