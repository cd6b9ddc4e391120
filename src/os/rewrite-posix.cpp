// A file is replaced by a rename, which is atomic, if a new file can be made just like it. One with
// hard links, or with an owner that we cannot give, is overwritten in place, behind a backup.

#include "os/rewrite.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>

#include "os/descriptor-posix.h"
#include "os/error.h"
#include "os/files.h"
#include "os/text.h"

namespace cuweld::os {
namespace {

namespace fs = std::filesystem;

Error cannot_write(const fs::path& file, int cause) {
  return Error(fmt::format("cannot write {}: {}", file.string(), std::strerror(cause)));
}

// A new private file whose name begins with `stem`. Empty on a failure, which errno names.
fs::path write_spare(const fs::path& stem, std::string_view bytes) {
  std::string name = stem.string() + "XXXXXX";
  const Descriptor output(mkostemp(name.data(), O_CLOEXEC));
  if (output.valid() && output.write_all(bytes) && fsync(output.get()) == 0) return name;
  const int cause = errno;
  if (output.valid()) unlink(name.c_str());
  errno = cause;
  return {};
}

std::map<std::string, std::string> attributes_of(const fs::path& file) {
  std::string buffer(XATTR_SIZE_MAX, '\0');
  const auto filled = [&](ssize_t size) { return buffer.substr(0, std::max<ssize_t>(size, 0)); };
  const std::string names = filled(listxattr(file.c_str(), buffer.data(), buffer.size()));
  std::map<std::string, std::string> attributes;
  for (const std::string& name : split(names, {"\0", 1})) {
    attributes[name] = filled(getxattr(file.c_str(), name.c_str(), buffer.data(), buffer.size()));
  }
  return attributes;
}

// The attributes include the access list, and the new file may have inherited one from its folder.
bool make_alike(const fs::path& copy, const fs::path& file, const struct statx& status) {
  if (chown(copy.c_str(), status.stx_uid, status.stx_gid) != 0) return false;
  for (const auto& [name, value] : attributes_of(copy)) removexattr(copy.c_str(), name.c_str());
  const auto attributes = attributes_of(file);
  for (const auto& [name, value] : attributes) {
    setxattr(copy.c_str(), name.c_str(), value.data(), value.size(), 0);
  }
  return chmod(copy.c_str(), status.stx_mode) == 0 && attributes_of(copy) == attributes;
}

bool overwrite(const fs::path& file, std::string_view bytes) {
  const Descriptor output(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  struct stat before = {};
  if (fstat(output.get(), &before) != 0 || !output.write_all(bytes) ||
      ftruncate(output.get(), static_cast<off_t>(bytes.size())) != 0) {
    return false;
  }
  fchmod(output.get(), before.st_mode);  // A write clears the set-id bits.
  return fsync(output.get()) == 0;
}

}  // namespace

Rewrite::Rewrite(const fs::path& file, std::string bytes)
    : file_(fs::canonical(file)), bytes_(std::move(bytes)) {
  replaces_ = prepare_replacement();
  if (replaces_) return;
  discard_spare();
  prepare_overwrite();
}

Rewrite::~Rewrite() { discard_spare(); }

bool Rewrite::prepare_replacement() {
  constexpr unsigned unmapped = 65534;         // How a user namespace shows every other owner.
  constexpr unsigned is_mount_point = 0x2000;  // As with a single file given to a container.
  struct statx status = {};
  if (statx(AT_FDCWD, file_.c_str(), 0, STATX_BASIC_STATS, &status) != 0 || status.stx_nlink > 1 ||
      status.stx_uid == unmapped || status.stx_gid == unmapped ||
      (status.stx_attributes & is_mount_point) != 0) {
    return false;
  }
  spare_ = write_spare(file_.parent_path() / ".cuweld-", bytes_);
  return !spare_.empty() && make_alike(spare_, file_, status);
}

void Rewrite::prepare_overwrite() {
  const Descriptor output(open(file_.c_str(), O_WRONLY | O_CLOEXEC));
  if (!output.valid()) throw cannot_write(file_, errno);
  if (fallocate(output.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes_.size())) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    throw cannot_write(file_, errno);
  }
  const std::string old = read_file(file_);
  const std::string backup = file_.filename().string() + ".cuweld-backup-";
  spare_ = write_spare(file_.parent_path() / backup, old);
  if (spare_.empty() && (errno == EACCES || errno == EROFS)) {
    spare_ = write_spare("/tmp" / fs::path(backup), old);
  }
  if (spare_.empty()) throw cannot_write(file_, errno);
}

void Rewrite::commit() {
  const InterruptShield shield;
  if (replaces_) {
    if (rename(spare_.c_str(), file_.c_str()) != 0) throw cannot_write(file_, errno);
    return spare_.clear();
  }
  if (overwrite(file_, bytes_)) return discard_spare();
  const Error failure = cannot_write(file_, errno);
  const std::string old = read_file(spare_);
  if (overwrite(file_, old) || read_file(file_) == old) throw Error(failure);
  throw Error(failure.what(), "its old text is in " + std::exchange(spare_, {}).string());
}

void Rewrite::discard_spare() {
  if (!spare_.empty()) unlink(spare_.c_str());
  spare_.clear();
}

}  // namespace cuweld::os
