// Handles FindCUDA's variables on CMake's command line.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::migrate {

// Whether the arguments include a -D for the variable.
bool defines(const std::vector<std::string>& arguments, std::string_view variable);

// The arguments that mean the same to the migrated project, in which `flags_variable` replaces
// CUDA_NVCC_FLAGS. `nvcc` is the compiler that FindCUDA chose.
std::vector<std::string> translate_arguments(const std::vector<std::string>& arguments,
                                             const std::string& flags_variable,
                                             const std::filesystem::path& nvcc);

}  // namespace cuweld::migrate
