#include "migrate/proof/include_order.h"

#include "migrate/proof/toolkit_files.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

namespace fs = std::filesystem;

bool may_be_included(const fs::path& file) {
  const std::string extension = file.extension().string();
  if (extension.empty()) return os::lower_case(file.filename()) == file.filename().string();
  return os::starts_with_one_of(extension, {".h", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".tcc"});
}

// Whether one name leads to different headers below the two.
bool hold_namesakes(const fs::path& one, const fs::path& other, int depth = 0) {
  constexpr int deepest = 16;  // Links may form a loop.
  std::error_code ignored;
  if (depth > deepest || fs::equivalent(one, other, ignored)) return false;
  for (const fs::directory_entry& entry : fs::directory_iterator(one, ignored)) {
    const fs::path name = entry.path().filename();
    if (name.string().starts_with('.') || name == "CMakeFiles") continue;
    if (entry.is_directory(ignored)) {
      if (!fs::is_directory(other / name, ignored)) continue;
      if (hold_namesakes(entry.path(), other / name, depth + 1)) return true;
    } else if (may_be_included(name) && fs::is_regular_file(other / name, ignored) &&
               os::try_read(entry.path()) != os::try_read(other / name)) {
      return true;
    }
  }
  return false;
}

// The folders that a compiler seeks by itself, after all that it is given.
IncludeOrders::Folders system_folders() {
  IncludeOrders::Folders folders{"/usr/include", "/usr/local/include"};
  std::error_code missing;
  for (const auto& release : fs::directory_iterator("/usr/include/c++", missing)) {
    folders.push_back(release.path().string());
  }
  return folders;
}

}  // namespace

bool IncludeOrders::clash(const std::string& one, const std::string& other) {
  const auto [known, is_new] = clashes_.try_emplace({one, other});
  if (!is_new) return known->second;
  const auto differs = [&](const std::string& name) {
    const auto first = os::try_read(fs::path(one) / name);
    const auto second = first ? os::try_read(fs::path(other) / name) : std::nullopt;
    return second && first != second;
  };
  known->second = hold_namesakes(one, other) || std::ranges::any_of(included_, differs);
  return known->second;
}

bool IncludeOrders::find_the_same_headers(const Folders& before, const Folders& after) {
  // A folder that is not in a list comes after all of it.
  const auto rank = [](const Folders& folders, const std::string& folder) {
    return std::ranges::find(folders, folder) - folders.begin();
  };
  const auto has_header = [](const Folders& folders, const std::string& name) {
    return std::ranges::any_of(
        folders, [&](const std::string& folder) { return fs::exists(fs::path(folder) / name); });
  };
  for (const std::string& name : probed_) {
    if (has_header(before, name) != has_header(after, name)) return false;
  }
  for (const std::string& folder : before) {
    if (!os::has(after, folder) && fs::exists(folder) && !is_toolkit_folder(folder)) return false;
  }
  for (const std::string& folder : after) {
    const bool is_new = !os::has(before, folder) && !is_toolkit_folder(folder);
    const auto hides = [&](const std::string& system) { return clash(folder, system); };
    if (is_new && std::ranges::any_of(system_folders(), hides)) return false;
    for (const std::string& overtaken : before) {
      if (rank(before, overtaken) < rank(before, folder) &&
          rank(after, folder) < rank(after, overtaken) && clash(folder, overtaken)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace cuweld::migrate
