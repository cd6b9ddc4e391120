// The architectures that `--arch` asks for, and those that the compiles got.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/project.h"
#include "report/summary.h"

namespace cuweld::builder {

// Converts the list to CMake's spelling. Throws os::Error if it is not a list of architectures.
std::string cmake_architectures(const std::string& written);

// The kinds of code that CUDA compiles produce: "sm_90", "compute_90", "lto_90", a keyword such as
// "native", or "default" for the compiler's own choice.
std::vector<std::string> code_names(const std::vector<const project::Compile*>& compiles);

// Warns if a CUDA file is compiled for other architectures than `written`, or if there is no CUDA
// file.
std::optional<report::Warning> check_architectures(const project::Project& project,
                                                   const std::string& written);

}  // namespace cuweld::builder
