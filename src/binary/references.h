// What each function and variable of relocatable device code refers to.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/contents.h"

namespace cuweld::binary {

// A symbol, with the others of its list that its code or its initial value names, by index.
struct Referrer {
  DeviceSymbol symbol;
  std::vector<std::uint32_t> uses;
  std::vector<std::uint32_t> addresses;  // Of those, the functions that it does not just call.
  bool calls_indirectly = false;
};

// An index may be listed more than once.
std::vector<Referrer> ptx_references(std::string_view text);
std::vector<Referrer> cubin_references(std::string_view bytes);

}  // namespace cuweld::binary
