#pragma once

#include <string>
#include <string_view>

namespace cuweld::binary {

// A 64-bit relocatable ELF file with other bytes in one section. What follows that section moves to
// where the assembler would have put it.
std::string with_section_contents(std::string_view object, std::size_t index,
                                  std::string_view contents);

}  // namespace cuweld::binary
