#pragma once

#include <string>

#include "project/project.h"

namespace cuweld::builder {

// The list that ends a successful build: its executables and libraries, and the GPUs they run on.
std::string describe_products(const project::Project& project);

}  // namespace cuweld::builder
