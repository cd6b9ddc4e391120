// The device symbols of a whole binary, and demangling.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "binary/contents.h"

namespace cuweld::binary {

// The device symbols of each module, in the order of Binary::modules(), sorted by name. A module's
// list is the union over its architectures, and is empty if it has LTO code alone.
using ModuleSymbols = std::vector<std::vector<DeviceSymbol>>;
ModuleSymbols device_symbols(const Binary& binary);

// Whether a device link must find the symbol in another module. Weak references, `extern
// __shared__` arrays and the driver's functions, such as vprintf and malloc, need no definition.
bool needs_definition(const DeviceSymbol& symbol);

// The symbols that need a definition and have none in this file, sorted by name.
std::vector<DeviceSymbol> missing_device_symbols(const Binary& binary,
                                                 const ModuleSymbols& symbols);

// Returns a host or device symbol as the source spells it: "scale<float>(float*, int)". It drops
// the prefix that -rdc gives to static names, and returns other unmangled names unchanged.
std::string demangle(std::string_view name);

}  // namespace cuweld::binary
