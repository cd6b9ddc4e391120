// Scripts that only start another program, such as Debian's /usr/bin/nvcc.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuweld::nvcc {

// The program that a script starts with its own arguments. Empty if it may do anything else.
std::optional<std::string> forwarded_program(std::string_view script);

// The program that a file starts if it is such a script, or else the file itself.
std::string resolve_forwarding_script(const std::string& file);

}  // namespace cuweld::nvcc
