#pragma once

#include <string>

#include "project/project.h"

namespace cuweld::builder {

// Advice for a project that configured with no CUDA file. It names the options that seem to keep
// CUDA off.
std::string how_to_enable_cuda(const project::Project& project);

}  // namespace cuweld::builder
