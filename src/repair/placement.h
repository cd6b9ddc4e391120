// Puts a rule's edits under the conditions that made them necessary. Each function returns possible
// placements, best first, which a build still has to prove.
#pragma once

#include <vector>

#include "diagnose/common.h"
#include "project/project.h"
#include "repair/configuration_checker.h"

namespace cuweld::repair {

// For edits that need the toolkit, in a project that uses it only under some condition. The
// condition is read from the text, because no option may control it, as with if(NOT APPLE).
std::vector<diagnose::Edits> under_toolkit_condition(const project::Project& project,
                                                     const diagnose::Edits& edits);

// Places the edits under tests that hold in the given configuration and fail in the excluded ones.
std::vector<diagnose::Edits> excluding_configurations(const project::Project& project,
                                                      const diagnose::Edits& edits,
                                                      const std::vector<Effect>& excluded);

}  // namespace cuweld::repair
