// FindCUDA hands CMAKE_CXX_FLAGS, and those of the configuration, to nvcc's host compiler. CMake
// does not, but has flags of its own for each configuration. A user may give any of them, so they
// are handed on whatever they held in the trace.
#pragma once

#include <string>
#include <vector>

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

// The language, "CXX" or "C", whose flags FindCUDA handed on and whose compiler linked.
std::string host_language(const Job& job);

// FindCUDA gives nvcc itself a -std=c++11 that it finds among them. This is a variable that holds
// that flag or nothing, or is empty if there can be none. `code` gains what has to come before.
std::string standard_among_host_flags(const Job& job, Code& code);

// Empties CMake's flags for each configuration, unless the user has chosen them.
void drop_default_flags(Job& job);

// For targets that take their flags as options: a CMake function, and the call of it.
void define_host_flags_function(Job& job);
Code hand_on_to_target(const Job& job, const std::string& target);

// Hands the flags on through CMAKE_CUDA_FLAGS, in one place. Returns false, having
// edited nothing, if they change in a way that a directory's variable cannot follow.
bool hand_on_through_variables(Job& job);

// With no build type FindCUDA takes Debug's flags.
bool may_lack_build_type(const Job& job);

// The build types for which the project has flags that FindCUDA reads. One may be empty.
std::vector<std::string> configurations_with_flags(const Job& job);

}  // namespace cuweld::migrate
