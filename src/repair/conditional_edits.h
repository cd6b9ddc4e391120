// Two ways to make edits count only under a condition. Each gives no edits if it cannot.
#pragma once

#include <string>

#include "diagnose/mend.h"
#include "project/project.h"

namespace cuweld::repair {

struct Guard {
  std::string test;                       // The arguments of an if().
  const project::Call* branch = nullptr;  // The first call of a branch that has this test, if any.
};

// Puts new commands into the project's own branch, where their order does not matter.
diagnose::Edits moved_into_branch(const project::Project& project, const diagnose::Edits& edits,
                                  const Guard& guard);

// Puts an if() around them where they are, or as soon after as the test's variables are set.
diagnose::Edits wrapped_in_test(const project::Project& project, const diagnose::Edits& edits,
                                const Guard& guard);

}  // namespace cuweld::repair
