#include "migrate/scratch_project.h"

#include <ranges>

#include "migrate/baseline.h"
#include "migrate/proof/commands.h"
#include "os/shared_files.h"

namespace cuweld::migrate {

ScratchProject::ScratchProject(project::Workspace& workspace, const project::Project& built)
    : workspace_(workspace),
      headers_(generated_headers(built, workspace.made_by_configures())),
      draft_(workspace.source()) {}

std::unique_ptr<project::Project> ScratchProject::configure(
    const repair::Texts& texts, const std::vector<std::string>& arguments) {
  draft_.show(shown_ = texts);
  workspace_.set_cmake_arguments(arguments);
  // What only an earlier configure made must not be there for this one to find.
  for (const auto& path : workspace_.made_by_configures() | std::views::reverse) {
    // A folder that holds objects stays, and so does what a link now leads to.
    std::error_code stays;
    if (std::filesystem::canonical(path.parent_path(), stays) == path.parent_path()) {
      std::filesystem::remove(path, stays);
    }
  }
  std::unique_ptr<project::Project> project = configure_until_stable(workspace_);
  // A header that comes back as it was keeps its time, so that C++ files are not compiled again.
  for (const auto& [file, header] : headers_) {
    if (os::try_read(file) == header.bytes) std::filesystem::last_write_time(file, header.time);
  }
  return project;
}

bool ScratchProject::holds(const repair::Texts& texts,
                           const std::vector<std::string>& arguments) const {
  return texts == shown_ && arguments == workspace_.cmake_arguments();
}

Snapshot ScratchProject::commands_of(const project::Project& project) const {
  return record_commands(project, generated_headers(project, workspace_.made_by_configures()));
}

}  // namespace cuweld::migrate
