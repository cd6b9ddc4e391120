// The options of the tools behind nvcc that are known to read no further file and to write none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::nvcc {

// For an option that is one word.
bool is_known_host_option(std::string_view option);

// Throws UnsupportedCommand for an option that is not known.
void require_known_host_options(const std::vector<std::string>& options);

// For one item of -Xptxas, -Xcudafe, -Xcicc or -Xfatbin.
bool is_known_device_tool_option(std::string_view option);

}  // namespace cuweld::nvcc
