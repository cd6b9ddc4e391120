#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "launcher/keys/preprocessed.h"
#include "nvcc/compile_command.h"

namespace cuweld::launcher {

// The rule that nvcc would write, byte for byte.
std::string dependency_rule(const nvcc::CompileCommand& command,
                            const std::vector<Header>& headers);

// The prerequisites of a rule that GCC or Clang wrote for the target `x`.
std::vector<std::string> read_prerequisites(std::string_view rule);

}  // namespace cuweld::launcher
