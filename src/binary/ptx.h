#pragma once

#include <string_view>
#include <vector>

#include "binary/contents.h"

namespace cuweld::binary {

// Whether the first thing after any comments is `.version`, as the PTX ISA requires.
bool is_ptx(std::string_view text);

// Describes a standalone PTX file as a module with one image.
Module ptx_module(std::string_view text);

ImageContents read_ptx(std::string_view text);

struct PtxDeclaration {
  DeviceSymbol symbol;
  std::string_view body;        // A function's instructions, or a variable's initial value.
  std::uint64_t alignment = 0;  // Zero unless a variable has `.align`.
};

// Whether to list compiler-generated variables, such as `$str`.
enum class CompilerVariables { skip, keep };

// Lists each name once. A definition takes the place of an earlier declaration.
std::vector<PtxDeclaration> ptx_declarations(std::string_view text,
                                             CompilerVariables generated = CompilerVariables::skip);

}  // namespace cuweld::binary
