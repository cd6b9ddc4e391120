// Which symbols each function and variable of relocatable device code refers to.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/contents.h"

namespace cuweld::binary {

// One symbol, and the symbols that its code or initial value refers to. Those are indices into the
// list that this is an element of, and may repeat.
struct SymbolReferences {
  DeviceSymbol symbol;
  std::vector<std::uint32_t> uses;
  std::vector<std::uint32_t> addresses;  // The functions in `uses` whose address it takes.
  bool calls_indirectly = false;
};

std::vector<SymbolReferences> ptx_references(std::string_view text);
std::vector<SymbolReferences> cubin_references(std::string_view bytes);

}  // namespace cuweld::binary
