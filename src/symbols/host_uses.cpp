#include "symbols/host_uses.h"

#include <algorithm>
#include <map>
#include <set>

namespace cuweld::symbols {

bool matches_pattern(std::string_view pattern, std::string_view name) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  name.remove_prefix(star);
  for (pattern.remove_prefix(star + 1); (star = pattern.find('*')) != std::string_view::npos;
       pattern.remove_prefix(star + 1)) {
    const std::size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
  }
  return name.ends_with(pattern);
}

std::vector<bool> find_host_uses(const std::vector<Object>& objects, const SymbolTable& table) {
  std::vector<bool> is_used(table.symbols.size());
  for (const bool of_kernels : {true, false}) {
    std::multimap<std::string_view, Index> names;
    for (Index index = 0; index < table.symbols.size(); ++index) {
      const Symbol& symbol = table.symbols[index];
      if (of_kernels ? symbol.is_kernel() : symbol.is_state()) names.emplace(symbol.name, index);
    }
    std::set<std::string_view> patterns;
    for (const Object& object : objects) {
      const auto& own = of_kernels ? object.host_kernels : object.host_variables;
      patterns.insert(own.begin(), own.end());
    }
    for (const std::string_view pattern : patterns) {
      const std::string_view start = pattern.substr(0, pattern.find('*'));
      for (auto each = names.lower_bound(start);
           each != names.end() && each->first.starts_with(start); ++each) {
        if (matches_pattern(pattern, each->first)) is_used[each->second] = true;
      }
    }
  }
  return is_used;
}

}  // namespace cuweld::symbols
