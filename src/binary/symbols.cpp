#include "binary/symbols.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "os/text.h"

namespace cuweld::binary {
namespace {

// Of two symbols with the same name, keeps the definition, or else the larger one.
void merge(std::vector<DeviceSymbol>& into, std::vector<DeviceSymbol> more) {
  const auto before = [](const DeviceSymbol& a, const DeviceSymbol& b) {
    if (const int order = a.name.compare(b.name)) return order < 0;
    return std::tie(b.defined, b.size, b.binding) < std::tie(a.defined, a.size, a.binding);
  };
  std::sort(more.begin(), more.end(), before);
  const auto middle = into.insert(into.end(), std::make_move_iterator(more.begin()),
                                  std::make_move_iterator(more.end()));
  std::inplace_merge(into.begin(), middle, into.end(), before);
  const auto same_name = [](const auto& a, const auto& b) { return a.name == b.name; };
  into.erase(std::unique(into.begin(), into.end(), same_name), into.end());
}

bool driver_supplies(std::string_view name) {
  return os::is_one_of(name, {"vprintf", "malloc", "free", "__assertfail", "__profile"}) ||
         os::starts_with_one_of(name, {"__cuda_syscall", "cnp"});
}

}  // namespace

ModuleSymbols device_symbols(const Binary& binary) {
  std::vector<const Image*> images;
  for (const Module& module : binary.modules()) {
    std::ranges::copy(images_with_symbols(module), std::back_inserter(images));
  }
  ModuleSymbols symbols(binary.modules().size());
  read_contents(binary, images, [&](std::size_t index, ImageContents contents) {
    merge(symbols[images[index]->module], std::move(contents.symbols));
  });
  return symbols;
}

bool needs_definition(const DeviceSymbol& symbol) {
  const bool dynamic_shared_memory = symbol.kind == SymbolKind::shared && symbol.size == 0;
  return !symbol.defined && symbol.binding == Binding::global && !dynamic_shared_memory &&
         !driver_supplies(symbol.name);
}

std::vector<DeviceSymbol> missing_device_symbols(const Binary& binary,
                                                 const ModuleSymbols& symbols) {
  std::map<std::string_view, const DeviceSymbol*> wanted;
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    // A device link drops dead code, so its output counts in place of its inputs.
    if (!binary.modules()[index].links.empty()) continue;
    for (const DeviceSymbol& symbol : symbols[index]) {
      if (needs_definition(symbol)) wanted.emplace(symbol.name, &symbol);
    }
  }
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    if (binary.modules()[index].linkage != Linkage::relocatable) continue;
    for (const DeviceSymbol& symbol : symbols[index]) {
      if (symbol.defined && symbol.binding != Binding::local) wanted.erase(symbol.name);
    }
  }
  std::vector<DeviceSymbol> missing;
  missing.reserve(wanted.size());
  for (const auto& [name, symbol] : wanted) missing.push_back(*symbol);
  return missing;
}

}  // namespace cuweld::binary
