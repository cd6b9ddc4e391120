#pragma once

#include <optional>
#include <vector>

#include "doctor/machine.h"

namespace cuweld::doctor {

// The compilers that the environment names for nvcc, then CXX, then c++ and each g++ and clang++ on
// PATH. Each file is listed once.
std::vector<HostCompiler> find_host_compilers();

// The same choice as in cmake/detail/host_compiler.cmake: the one named for nvcc, or else the
// default compiler if the toolkit accepts it, or else the newest that it accepts, with GCC before
// Clang.
std::optional<std::size_t> choose_host_compiler(const nvcc::Toolkit& toolkit,
                                                const std::vector<HostCompiler>& compilers);

}  // namespace cuweld::doctor
