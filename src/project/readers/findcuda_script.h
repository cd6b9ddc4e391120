#pragma once

#include <optional>

#include "project/target.h"

namespace cuweld::project {

// FindCUDA compiles each file by running a script that it generates. If a step runs such a script,
// this returns the nvcc command that the script would run.
std::optional<Compile> read_findcuda_script(const Step& step);

}  // namespace cuweld::project
