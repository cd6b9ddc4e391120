// What a build of one version of a project shows, and what that proves about an edit.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "project/project.h"

namespace cuweld::repair {

struct Evidence {
  struct Step {
    std::vector<std::string> command;
    bool made = false;
  };

  bool configured = false;
  bool built = false;
  std::map<std::filesystem::path, Step> steps;  // By their outputs, from the build folder.
  std::multiset<std::string> errors;            // Without lines, which edits move.
};

Evidence evidence_of(const project::Project& project);

// Whether something that worked no longer does.
bool breaks(const Evidence& before, const Evidence& after);

// Whether one of the errors is gone.
bool cures(const Evidence& before, const Evidence& after);

// The outputs that are made, and were not before.
std::set<std::filesystem::path> newly_made(const Evidence& before, const Evidence& after);

// Whether edits are proved: they break nothing, and the project now builds. While another fault
// keeps it from that, it is enough that the configure, or a step that they mended or changed,
// works.
bool proves(const Evidence& before, const Evidence& after);

}  // namespace cuweld::repair
