#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::binary {

// Returns the source paths in a `.debug_line` section, in the DWARF 2 format that ptxas writes.
std::vector<std::string> files_in_line_table(std::string_view section);

}  // namespace cuweld::binary
