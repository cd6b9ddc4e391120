#include "builder/cmake.h"

#include "os/files.h"
#include "project/recording.h"

namespace cuweld::builder {

namespace fs = std::filesystem;

os::Command cmake(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "cmake");
  // The rules read messages in English.
  return {.arguments = std::move(arguments),
          .environment = {{"LANGUAGE", "en"}, {"NINJA_STATUS", "[%f/%t] "}}};
}

project::Cache cache_of(const fs::path& build) {
  const fs::path file = build / "CMakeCache.txt";
  return fs::exists(file) ? project::read_cache(os::read_file(file)) : project::Cache();
}

bool is_below(const fs::path& file, const fs::path& folder) {
  return file.native().starts_with((folder / "").native());
}

bool is_users(const project::Script& script, const fs::path& build, const project::Cache& cache) {
  static const fs::path package = project::package_folder();
  const fs::path& file = script.path();
  const auto root = cache.find("CMAKE_ROOT");
  if (root != cache.end() && is_below(file, root->second.value)) return false;
  return !is_below(file, package) && !is_below(file, build / "CMakeFiles") &&
         !is_below(file, project::trace_file(build).parent_path());
}

}  // namespace cuweld::builder
