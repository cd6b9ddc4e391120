#pragma once

#include <string>

#include "project/project.h"

namespace cuweld::builder {

// The next step for a project that configured with no CUDA file. It names the options that keep its
// CUDA off, as far as they can be told.
std::string how_to_enable_cuda(const project::Project& project);

}  // namespace cuweld::builder
