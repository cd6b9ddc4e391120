#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::binary {

// The paths of the source files that a `.debug_line` section lists, in the DWARF 2 that ptxas
// writes.
std::vector<std::string> files_in_line_table(std::string_view section);

}  // namespace cuweld::binary
