#include "launcher/compile/evidence.h"

#include <algorithm>
#include <filesystem>

#include "launcher/tool_identity.h"
#include "os/environment.h"
#include "os/shared_files.h"

namespace cuweld::launcher {

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool Evidence::holds(const Roots& roots, const cache::Store* store) const {
  const auto is_same_file = [&](const File& file) {
    const std::string path = roots.local_path(file.path);
    const auto stamp = os::file_status(path);
    if (!stamp || stamp->size != file.stamp.size) return false;
    if (*stamp == file.stamp) return true;
    if (times_count && stamp->written != file.stamp.written) return false;
    const auto bytes = os::try_read(path);
    return bytes && os::hash(*bytes) == file.content;
  };
  const auto is_same_tool = [&](const File& tool) {
    const std::string path = roots.local_path(tool.path);
    const auto stamp = os::file_status(path);
    return stamp && stamp->size == tool.stamp.size &&
           (*stamp == tool.stamp || tool_identity(path, store) == tool.content);
  };
  const auto are_same_libraries = [&](const Libraries& loaded) {
    return libraries_identity(roots.local_path(loaded.program), roots.local_text(library_path),
                              store) == loaded.content;
  };
  const auto is_found_there = [&](const Program& program) {
    const auto found = os::find_program(program.name);
    return found && found->native() == roots.local_path(program.path);
  };
  const auto still_lacks = [&](const Folder& folder) {
    const std::string path = roots.local_path(folder.path) + '/';
    const auto stamp = os::file_status(path);
    return !stamp || *stamp == folder.stamp ||
           std::ranges::none_of(folder.lacks, [&](const std::string& name) {
             return os::file_status(path + name).has_value();
           });
  };
  const auto lists_the_same = [&](const Listing& listing) {
    return names_in(roots.local_path(listing.path)) == listing.names;
  };
  const auto is_file = [&](const std::string& path) {
    const auto stamp = os::file_status(roots.local_path(path));
    return stamp && stamp->kind != os::FileStatus::Kind::folder;
  };
  const auto leads_there = [&](const Alias& alias) {
    return os::file_status(roots.local_path(alias.given)) ==
           os::file_status(roots.local_path(alias.real));
  };
  return std::ranges::all_of(files, is_same_file) && std::ranges::all_of(aliases, leads_there) &&
         std::ranges::all_of(programs, is_found_there) &&
         std::ranges::all_of(tools, is_same_tool) &&
         std::ranges::all_of(libraries, are_same_libraries) &&
         std::ranges::all_of(folders, still_lacks) &&
         std::ranges::all_of(listings, lists_the_same) && std::ranges::none_of(not_files, is_file);
}

}  // namespace cuweld::launcher
