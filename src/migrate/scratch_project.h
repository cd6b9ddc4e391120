// Configures the workspace's copy as any version of the project, with any arguments.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "migrate/proof/snapshot.h"
#include "project/workspace.h"
#include "repair/editable_copy.h"

namespace cuweld::migrate {

class ScratchProject {
 public:
  // `built` is the project as it is in the copy now.
  ScratchProject(project::Workspace& workspace, const project::Project& built);

  repair::EditableCopy& editable_copy() { return editable_copy_; }

  // Configures as if in a new build directory, except that object files are kept.
  project::Project configure(const repair::EditedFiles& texts,
                             const std::vector<std::string>& arguments);

  // Whether the last configure was of this version, with these arguments.
  bool is_configured_as(const repair::EditedFiles& texts,
                        const std::vector<std::string>& arguments) const {
    return texts == current_ && arguments == workspace_.cmake_arguments();
  }

  // `project` must come from the last configure.
  Snapshot commands_of(const project::Project& project) const;

 private:
  struct GeneratedFile {
    std::string bytes;
    std::filesystem::file_time_type mtime;
  };

  project::Workspace& workspace_;
  std::map<std::filesystem::path, GeneratedFile> generated_;
  repair::EditableCopy editable_copy_;
  repair::EditedFiles current_;
};

}  // namespace cuweld::migrate
