#include "symbols/namesakes.h"

#include <map>

#include "binary/symbols.h"

namespace cuweld::symbols {
namespace {

// Without the namespace that nvcc makes of the module id.
std::string name_in_source(const Symbol& symbol) {
  std::string name = binary::demangle(symbol.name);
  for (std::size_t at = 0; (at = name.find("_INTERNAL_", at)) != std::string::npos;) {
    name.erase(at, name.find("::", at) - at);
  }
  return name;
}

}  // namespace

std::vector<std::vector<Index>> find_namesakes(const Table& table) {
  std::map<std::string, std::vector<Index>> by_name;
  for (Index index = 0; index < table.symbols.size(); ++index) {
    const Symbol& symbol = table.symbols[index];
    if (symbol.binding == binary::Binding::local && symbol.is_state() && !symbol.users.empty()) {
      by_name[name_in_source(symbol)].push_back(index);
    }
  }
  std::vector<std::vector<Index>> sets;
  for (auto& [name, set] : by_name) {
    if (set.size() > 1) sets.push_back(std::move(set));
  }
  return sets;
}

}  // namespace cuweld::symbols
