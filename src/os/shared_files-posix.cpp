#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "os/descriptor-posix.h"
#include "os/interrupt.h"
#include "os/shared_files.h"

namespace cuweld::os {
namespace {

std::optional<std::string> read_whole(const Descriptor& file) {
  struct stat status = {};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(file.get(), bytes.data() + done, bytes.size() - done);
    if (count <= 0) return std::nullopt;
    done += static_cast<std::size_t>(count);
  }
  return bytes;
}

}  // namespace

std::optional<std::string> try_read(const std::string& file) {
  return read_whole(Descriptor(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
}

bool try_replace(const std::filesystem::path& file, std::string_view bytes) {
  static std::atomic<unsigned> serial = 0;
  const InterruptShield shield;
  const auto temporary = file.parent_path() / fmt::format(".cuweld-{}.{}", getpid(), serial++);
  Descriptor output(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!output.valid()) return false;
  // A network file system may report a full disk only at the close.
  if (output.write_all(bytes) && close(output.release()) == 0 &&
      rename(temporary.c_str(), file.c_str()) == 0) {
    return true;
  }
  unlink(temporary.c_str());
  return false;
}

void try_append(const std::string& file, std::string_view bytes) {
  Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)).write_all(bytes);
}

bool try_touch(const std::string& file) {
  return utimensat(AT_FDCWD, file.c_str(), nullptr, 0) == 0;
}

void try_update(const std::string& file,
                const std::function<std::string(std::string_view)>& change) {
  const Descriptor both(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!both.valid() || flock(both.get(), LOCK_EX) != 0) return;
  const std::string before = read_whole(both).value_or("");
  std::string after = change(before);
  // Padded and not truncated, so that the change is a single write.
  after.resize(std::max(after.size(), before.size()), '\n');
  if (lseek(both.get(), 0, SEEK_SET) == 0) both.write_all(after);
}

bool claim_private_folder(const std::filesystem::path& folder) {
  struct stat status = {};
  if (stat(folder.c_str(), &status) != 0) {
    std::error_code ignored;
    std::filesystem::create_directories(folder.parent_path(), ignored);
    mkdir(folder.c_str(), 0700);
    if (stat(folder.c_str(), &status) != 0) return false;
  }
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace cuweld::os
