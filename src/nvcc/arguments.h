#pragma once

#include "nvcc/command_line.h"

namespace cuweld::nvcc {

using Arguments = CommandLine;

}  // namespace cuweld::nvcc
