// Which kernels and device variables the host code refers to.
#pragma once

#include <string_view>
#include <vector>

#include "symbols/symbol_table.h"

namespace cuweld::symbols {

// Whether the whole name matches a pattern in which `*` matches any text.
bool matches_pattern(std::string_view pattern, std::string_view name);

// For each symbol of the table, whether the host code of any object refers to it.
std::vector<bool> find_host_uses(const std::vector<Object>& objects, const SymbolTable& table);

}  // namespace cuweld::symbols
