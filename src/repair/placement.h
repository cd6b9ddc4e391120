// Puts a rule's edits under the conditions that made them needed. Each function gives ways to do
// that, best first, which a build has yet to prove.
#pragma once

#include <vector>

#include "diagnose/mend.h"
#include "project/project.h"
#include "repair/comparison.h"

namespace cuweld::repair {

// For edits that need the toolkit, in a project that uses it only under some condition. This goes
// by the text, since the condition may be one that no option flips, such as if(NOT APPLE).
std::vector<diagnose::Edits> under_toolkit_condition(const project::Project& project,
                                                     const diagnose::Edits& edits);

// Under the tests that tell the project's configuration from those that the edits must not change.
std::vector<diagnose::Edits> away_from(const project::Project& project,
                                       const diagnose::Edits& edits,
                                       const std::vector<Effect>& regressions);

}  // namespace cuweld::repair
