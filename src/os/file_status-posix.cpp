#include <sys/stat.h>

#include <chrono>
#include <ctime>
#include <thread>

#include "os/file_status.h"

namespace cuweld::os {
namespace {

constexpr std::int64_t one_second = 1'000'000'000;

std::int64_t in_nanoseconds(const timespec& time) {
  return time.tv_sec * one_second + time.tv_nsec;
}

std::int64_t read_clock(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return in_nanoseconds(time);
}

}  // namespace

std::optional<FileStatus> file_status(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileStatus{.kind = S_ISREG(status.st_mode)   ? FileStatus::Kind::file
                            : S_ISDIR(status.st_mode) ? FileStatus::Kind::folder
                                                      : FileStatus::Kind::other,
                    .size = static_cast<std::uint64_t>(status.st_size),
                    .inode = status.st_ino,
                    .mtime = in_nanoseconds(status.st_mtim),
                    .ctime = in_nanoseconds(status.st_ctim)};
}

bool is_symlink(const std::string& path) {
  struct stat status = {};
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

Timestamp::Timestamp() : time_(read_clock(CLOCK_REALTIME)) {}

void Timestamp::await_next_tick() const {
  // The kernel announces no tick. The loop is bounded, in case the clock is set back.
  for (int naps = 0; naps < 100 && read_clock(CLOCK_REALTIME_COARSE) <= time_; ++naps) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
}

bool Timestamp::is_after(const FileStatus& status) const {
  // A file system that keeps whole seconds may round down by two.
  const std::int64_t rounding = status.ctime % one_second == 0 ? 2 * one_second : 0;
  return status.ctime + rounding <= time_;
}

}  // namespace cuweld::os
