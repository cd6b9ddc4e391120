#pragma once

#include <string>
#include <string_view>

namespace cuweld::binary {

// Returns a copy of a 64-bit ELF object in which one section has new contents. The later sections
// move to where the assembler would have put them.
std::string with_section_contents(std::string_view object, std::size_t index,
                                  std::string_view contents);

}  // namespace cuweld::binary
