// Two ways to make edits apply only under a condition. Each returns no edits if it cannot.
#pragma once

#include <string>

#include "diagnose/common.h"
#include "project/project.h"

namespace cuweld::repair {

struct Guard {
  std::string test;                       // The arguments of an if().
  const project::Call* branch = nullptr;  // The first call of a branch that has this test, if any.
};

// Moves new commands into the project's own branch, if the move does not change their effect.
diagnose::Edits moved_into_branch(const project::Project& project, const diagnose::Edits& edits,
                                  const Guard& guard);

// Wraps the edits in an if(). It is placed later if the test's variables are not set yet.
diagnose::Edits wrapped_in_test(const project::Project& project, const diagnose::Edits& edits,
                                const Guard& guard);

}  // namespace cuweld::repair
