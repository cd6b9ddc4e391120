#include "migrate/scratch_project.h"

#include <ranges>

#include "migrate/baseline.h"
#include "migrate/proof/commands.h"
#include "os/shared_files.h"

namespace cuweld::migrate {

ScratchProject::ScratchProject(project::Workspace& workspace, const project::Project& built)
    : workspace_(workspace), editable_copy_(workspace.source()) {
  for (const auto& file : generated_sources(built, workspace.made_by_configures())) {
    if (auto bytes = os::try_read(file)) {
      generated_[file] = {std::move(*bytes), std::filesystem::last_write_time(file)};
    }
  }
}

project::Project ScratchProject::configure(const repair::EditedFiles& texts,
                                           const std::vector<std::string>& arguments) {
  editable_copy_.write(current_ = texts);
  workspace_.set_cmake_arguments(arguments);
  // This configure must not find files that only an earlier one has made.
  for (const auto& path : workspace_.made_by_configures() | std::views::reverse) {
    // A directory that contains objects stays, and so does anything behind a symlink.
    std::error_code stays;
    if (std::filesystem::canonical(path.parent_path(), stays) == path.parent_path()) {
      std::filesystem::remove(path, stays);
    }
  }
  project::Project project = configure_until_stable(workspace_);
  // A header that is generated with the same bytes keeps its mtime, to avoid recompiling C++ files.
  for (const auto& [file, old] : generated_) {
    if (os::try_read(file) == old.bytes) std::filesystem::last_write_time(file, old.mtime);
  }
  return project;
}

Snapshot ScratchProject::commands_of(const project::Project& project) const {
  return record_commands(project, workspace_.made_by_configures());
}

}  // namespace cuweld::migrate
