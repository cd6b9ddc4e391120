#include "sharing/mishaps.h"

#include <fmt/core.h>

#include <cstdio>

#include "cache/record.h"
#include "os/environment.h"
#include "os/session.h"
#include "os/shared_files.h"

namespace cuweld::sharing {
namespace {

namespace fs = std::filesystem;

void forget_old_builds(const fs::path& folder) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder, gone)) {
    if (entry.last_write_time(gone) < yesterday) fs::remove(entry, gone);
  }
}

}  // namespace

void print_warning(const os::Error& error, std::string_view consequence) {
  const std::string& cure = error.next_step();
  fmt::print(stderr, "cuweld: warning: {}; {}\n{}", error.what(), consequence,
             cure.empty() ? "" : fmt::format("  help: {}\n", cure));
}

Mishaps::Mishaps(const char* variable, Role role) {
  try {
    const fs::path folder = os::runtime_folder() / "builds";
    const cache::Key key = cache::key_of(this_build(role), os::environment(variable).value_or(""));
    if (os::claim_private_folder(folder)) stem_ = folder / key.hex();
  } catch (const os::Error&) {  // NOLINT(bugprone-empty-catch): the helper will report it.
  }
}

void Mishaps::warn(const os::Error& error, std::string_view consequence) {
  if (has_warned_.exchange(true)) return;
  if (!stem_.empty()) {
    std::error_code failure;
    if (!fs::create_directory(stem_ + ".warned", failure) && !failure) return;
    forget_old_builds(fs::path(stem_).parent_path());
  }
  print_warning(error, consequence);
}

// The file has a byte for each millisecond, so that neither adding nor reading needs a lock.
void Mishaps::charge(Duration wasted) const {
  if (!stem_.empty()) os::try_append(stem_ + ".wasted", std::string(wasted.count(), '.'));
}

void Mishaps::pardon() const {
  std::error_code ignored;
  if (!stem_.empty()) fs::remove(stem_ + ".wasted", ignored);
}

Duration Mishaps::wasted() const {
  const auto stamp = stem_.empty() ? std::nullopt : os::file_status(stem_ + ".wasted");
  return Duration(stamp ? stamp->size : 0);
}

}  // namespace cuweld::sharing
