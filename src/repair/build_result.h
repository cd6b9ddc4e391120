// What a build of one version of a project shows, and what that proves about an edit.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "project/project.h"

namespace cuweld::repair {

struct BuildResult {
  struct Step {
    std::vector<std::string> command;
    bool made = false;
  };

  bool configured = false;
  bool built = false;
  std::map<std::filesystem::path, Step>
      steps;                          // By their outputs, relative to the build directory.
  std::multiset<std::string> errors;  // Without line numbers, since edits change those.
};

BuildResult build_result_of(const project::Project& project);

// Whether something that worked no longer does.
bool breaks(const BuildResult& before, const BuildResult& after);

// Whether one of the errors is gone.
bool removes_an_error(const BuildResult& before, const BuildResult& after);

// The outputs that are made, and were not before.
std::set<std::filesystem::path> newly_made(const BuildResult& before, const BuildResult& after);

// Whether edits are proved: they break nothing, and the project now builds. If another fault still
// stops the build, it is enough that the configure now succeeds, or a step that they fixed or
// changed.
bool proves(const BuildResult& before, const BuildResult& after);

}  // namespace cuweld::repair
