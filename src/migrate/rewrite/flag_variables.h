// Turns the list CUDA_NVCC_FLAGS, and those of the configurations, into the string
// CMAKE_CUDA_FLAGS.
#pragma once

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

inline constexpr std::string_view nvcc_flags = "CUDA_NVCC_FLAGS";

inline std::string flags_variable(const std::string& configuration) {
  return std::string(nvcc_flags) + suffix_of(configuration);
}

// FindCUDA reads its variables at each call, and CMake at the end of the directory. This tells
// whether both come to the same whichever branches are taken, and the project only ever sets the
// lists or adds to them.
bool flag_variables_can_be_converted(const Job& job);

void convert_flag_variables(Job& job);

// Whether an assignment throws away the variable's earlier value.
bool overwrites(const Statement& assignment);

}  // namespace cuweld::migrate
