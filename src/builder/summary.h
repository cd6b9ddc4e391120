#pragma once

#include <string>
#include <vector>

#include "project/project.h"
#include "report/summary.h"

namespace cuweld::builder {

// What the rules had before them, with a warning if that was no CUDA at all, and one for each -D of
// the user's that the project never read.
report::Summary summarise(const project::Project& project,
                          const std::vector<std::string>& cmake_arguments);

}  // namespace cuweld::builder
