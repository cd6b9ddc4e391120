// Configures the workspace's copy as any version of the project, with any arguments.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "migrate/proof/generated_headers.h"
#include "migrate/proof/settings.h"
#include "project/workspace.h"
#include "repair/draft.h"

namespace cuweld::migrate {

class ScratchProject {
 public:
  // `built` is the project as the copy has it now.
  ScratchProject(project::Workspace& workspace, const project::Project& built);

  repair::Draft& draft() { return draft_; }

  // As in a new build folder, except that objects are kept.
  std::unique_ptr<project::Project> configure(const repair::Texts& texts,
                                              const std::vector<std::string>& arguments);

  // Whether the last configure was that one.
  bool holds(const repair::Texts& texts, const std::vector<std::string>& arguments) const;

  // Of the last configure.
  Snapshot commands_of(const project::Project& project) const;

 private:
  project::Workspace& workspace_;
  const GeneratedHeaders headers_;
  repair::Draft draft_;
  repair::Texts shown_;
};

}  // namespace cuweld::migrate
