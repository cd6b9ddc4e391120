// Telling that a file has not changed, without reading it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cuweld::os {

// What the file system says of a file or folder, behind any links. Times are in nanoseconds.
struct FileStatus {
  enum class Kind : std::uint64_t { file, folder, other };

  Kind kind = Kind::file;
  std::uint64_t size = 0;
  std::uint64_t identity = 0;
  std::int64_t written = 0;
  std::int64_t changed = 0;  // Unlike `written`, no program can set this back.

  bool operator==(const FileStatus&) const = default;
};

// Empty if nothing is there, or it cannot be reached.
std::optional<FileStatus> file_status(const std::string& path);

// Whether the path's last part is a symbolic link.
bool is_link(const std::string& path);

// A point in time that the file system's clock can tell from all that come later.
class Timestamp {
 public:
  Timestamp();

  // Returns once any further change to a file is sure to be stamped after this moment. The clock
  // that stamps files ticks every few milliseconds.
  void await_next_tick() const;

  bool is_after(const FileStatus& stamp) const;

  // By more than any clock's tick, so that there is none to wait for.
  bool is_well_after(const FileStatus& stamp) const {
    return stamp.changed + 3'000'000'000 < time_;
  }

 private:
  std::int64_t time_;
};

}  // namespace cuweld::os
