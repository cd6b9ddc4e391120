// Telling that a file has not changed, without reading it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cuweld::os {

// What stat() says of a file or directory. Times are in nanoseconds.
struct FileStatus {
  enum class Kind : std::uint64_t { file, folder, other };

  Kind kind = Kind::file;
  std::uint64_t size = 0;
  std::uint64_t inode = 0;
  std::int64_t mtime = 0;
  std::int64_t ctime = 0;  // Unlike the mtime, no program can set this back.

  bool operator==(const FileStatus&) const = default;
};

// Follows symlinks. Empty if nothing is there, or if it cannot be reached.
std::optional<FileStatus> file_status(const std::string& path);

// Whether the path's last part is a symlink.
bool is_symlink(const std::string& path);

// The time of its construction, to compare with the times at which files changed.
class Timestamp {
 public:
  Timestamp();

  // The clock that stamps files ticks only every few milliseconds. This returns once any further
  // change to a file is sure to get a later ctime than this time.
  void await_next_tick() const;

  bool is_after(const FileStatus& status) const;

  // Whether the file is older by more than any clock's tick, so that there is none to wait for.
  bool is_well_after(const FileStatus& status) const {
    return status.ctime + 3'000'000'000 < time_;
  }

 private:
  std::int64_t time_;
};

}  // namespace cuweld::os
