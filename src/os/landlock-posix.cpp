#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "os/confine-posix.h"
#include "os/descriptor-posix.h"

namespace cuweld::os {
namespace {

// The kernel's interface is spelt out, as release builds use headers that are older than it.
constexpr long create_ruleset_call = 444;
constexpr long add_rule_call = 445;
constexpr long restrict_self_call = 446;
constexpr unsigned ask_for_version = 1;
constexpr int path_beneath_rule = 1;

constexpr std::uint64_t right_to_write = 1 << 1;
constexpr std::uint64_t rights_to_remove_and_make = 0x1FF << 4;
constexpr std::uint64_t right_to_refer = 1 << 13;     // Version 2.
constexpr std::uint64_t right_to_truncate = 1 << 14;  // Version 3.

struct [[gnu::packed]] PathBeneath {
  std::uint64_t rights;
  std::int32_t parent;
};

bool allow(const Descriptor& ruleset, const std::filesystem::path& path, std::uint64_t rights) {
  const Descriptor parent(open(path.c_str(), O_PATH | O_CLOEXEC));
  const PathBeneath rule = {rights, parent.get()};
  return !parent.valid() || syscall(add_rule_call, ruleset.get(), path_beneath_rule, &rule, 0) == 0;
}

}  // namespace

bool enter_landlock(const std::vector<std::filesystem::path>& writable) {
  // Version 1 lets no file move to another folder, which FetchContent and Git need.
  const long version = syscall(create_ruleset_call, nullptr, 0, ask_for_version);
  if (version < 2) return false;
  const std::uint64_t to_overwrite = right_to_write | (version >= 3 ? right_to_truncate : 0);
  const std::uint64_t all = to_overwrite | rights_to_remove_and_make | right_to_refer;
  const Descriptor ruleset(static_cast<int>(syscall(create_ruleset_call, &all, sizeof all, 0)));
  if (!ruleset.valid()) return false;

  // Each device has a rule of its own, since one for /dev would take in /dev/shm.
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/dev", ignored)) {
    if (!entry.is_symlink(ignored) && entry.path() != "/dev/shm") {
      allow(ruleset, entry.path(), to_overwrite);
    }
  }
  // CUDA's driver names its threads through /proc.
  return allow(ruleset, "/proc", to_overwrite) &&
         std::ranges::all_of(writable, [&](const auto& it) { return allow(ruleset, it, all); }) &&
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(restrict_self_call, ruleset.get(), 0) == 0;
}

}  // namespace cuweld::os
