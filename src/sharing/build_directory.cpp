#include "sharing/build_directory.h"

#include "os/session.h"
#include "os/text.h"

namespace cuweld::sharing {

namespace fs = std::filesystem;

fs::path build_directory(Role role) {
  std::string build = os::job_identity();
  const std::vector<os::Ancestor> ancestors = os::ancestors();
  for (std::size_t index = role == Role::driver ? 0 : 1; index < ancestors.size(); ++index) {
    if (os::is_one_of(ancestors[index].program,
                      {"cuweld", "gmake", "make", "ninja", "ninja-build", "samu"})) {
      build = ancestors[index].identity;
    }
  }
  return os::runtime_folder() / "builds" / build;
}

bool create_build_directory(const fs::path& directory) {
  std::error_code error;
  if (!fs::create_directories(directory, error)) return !error;
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const auto& other : fs::directory_iterator(directory.parent_path(), error)) {
    if (other.last_write_time(error) < yesterday) fs::remove_all(other, error);
  }
  return true;
}

}  // namespace cuweld::sharing
