// Reproduces CUDA_PROPAGATE_HOST_FLAGS. FindCUDA passes CMAKE_CXX_FLAGS and its per-configuration
// variants to nvcc's host compiler, and CMake's CUDA language does not. Users can set any of those
// variables, so the migrated project passes them all on, whatever they held in the trace.
#pragma once

#include <string>
#include <vector>

#include "migrate/rewrite/context.h"

namespace cuweld::migrate {

// The language, "CXX" or "C", whose flags FindCUDA propagated and whose compiler linked.
std::string host_language(const Context& ctx);

// Propagates the flags through CMAKE_CUDA_FLAGS, in one place. If they change in a way that a
// directory's variable cannot follow, this edits nothing and returns false.
bool propagate_through_variables(Context& ctx);

// The alternative for each target: a CMake function that adds compile options, and a call of it.
void define_propagation_function(Context& ctx);
Code propagate_to_target(const Context& ctx, const std::string& target);

// FindCUDA moves -std=c++11 from the host flags to nvcc's own. It does so for all build types if it
// finds the flag in any. This code sets nvcc_standard to the flag or to an empty string. There is
// no code if host flags are never propagated.
Code detect_cxx11(const Context& ctx);

// Whether the build type may be empty, in which case FindCUDA uses the Debug flags.
bool may_lack_build_type(const Context& ctx);

// The build types for which the project has flags that FindCUDA reads. One of them may be empty.
std::vector<std::string> build_types_with_flags(const Context& ctx);

}  // namespace cuweld::migrate
