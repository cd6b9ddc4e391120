// Attaching the device code after the host compile, so that the two can run side by side, and a
// kernel edit needs no host compile at all.
//
// fatbinary hands the device code to the host compiler as a C file, in which it is a block of
// inline assembly. GCC copies such a block to its output unread. So the host side is compiled to
// assembly around a placeholder, and the block is put in just before the assembler runs.
#pragma once

#include <string>
#include <string_view>

namespace cuweld::launcher {

struct FatbinSource {
  std::string without_data;  // The C file, with the placeholder for its data. It is the same for
                             // any device code.
  std::string data;          // As assembly.
};

FatbinSource split_fatbin_source(std::string_view text);

// Throws UnsupportedCommand unless the placeholder is there exactly once.
std::string attach_fatbin(std::string assembly, std::string_view data);

}  // namespace cuweld::launcher
