// FindCUDA hands CMAKE_CXX_FLAGS, and those of the configuration, to nvcc's host compiler. CMake
// does not, but has flags of its own for each configuration, which match the defaults of C++.
#pragma once

#include <string>
#include <vector>

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

// A variable of the host compiler's flags that has to be handed on.
struct HostFlags {
  std::string configuration;  // Empty for all.
  std::string variable;
};

// Those that may reach a site's compiles, less the ones that CMake's defaults stand for.
std::vector<HostFlags> host_flags(const Job& job);

// Whether the project gives the C++ compiler flags, which a link by it gets too.
bool has_cxx_flags(const Job& job);

// The variable's value as nvcc must get it. `code` gains what has to come before.
std::string escaped_for_nvcc(const Job& job, const std::string& variable, Code& code);

// FindCUDA gives nvcc itself a -std=c++11 that it finds among them. This is a variable that holds
// that flag or nothing, or is empty if there can be none. `code` gains what has to come before.
std::string standard_among_host_flags(const Job& job, Code& code);

// Takes from CMake's flags for each configuration what CUDA files did not have before.
void trim_default_flags(Job& job);

// Hands the flags on through CMAKE_CUDA_FLAGS, in one place. Returns false, having
// edited nothing, if they change in a way that a directory's variable cannot follow.
bool hand_on_through_variables(Job& job);

// With no build type FindCUDA takes Debug's flags.
bool may_lack_build_type(const Job& job);

// The build types for which the project has flags that FindCUDA reads. One may be empty.
std::vector<std::string> configurations_with_flags(const Job& job);

}  // namespace cuweld::migrate
