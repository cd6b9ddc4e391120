#pragma once

#include <string>
#include <vector>

#include "project/project.h"
#include "report/summary.h"

namespace cuweld::builder {

// Lists what was checked. It warns if that included no CUDA file, and for each -D of the user's
// that the project never read.
report::Summary summarise(const project::Project& project,
                          const std::vector<std::string>& cmake_arguments);

// Advice for a project that configured with no CUDA file. It names the options that seem to keep
// CUDA off.
std::string how_to_enable_cuda(const project::Project& project);

}  // namespace cuweld::builder
