#pragma once

#include <string_view>
#include <vector>

#include "binary/contents.h"

namespace cuweld::binary {

// Whether the first thing after any comments is `.version`, as the PTX ISA requires.
bool is_ptx(std::string_view text);

// PTX that is a file of its own, as a module of one image.
Module ptx_module(std::string_view text);

Contents read_ptx(std::string_view text);

struct PtxDeclaration {
  DeviceSymbol symbol;
  std::string_view body;        // A function's instructions, or a variable's initial value.
  std::uint64_t alignment = 0;  // Of a variable that states one.
};

// The compiler's own variables, such as `$str`.
enum class Literals { skip, keep };

// Each name once.
std::vector<PtxDeclaration> ptx_declarations(std::string_view text,
                                             Literals literals = Literals::skip);

}  // namespace cuweld::binary
