// Which islands are cheaper to link together.
//
// Each link has a fixed cost, and compiles again the inline and borrowed functions that
// other links have too. Islands that repeat much of each other's code form a pool, and the rest
// form one more. A pool is halved, and halved again, for as long as that adds little work. The
// halves are chosen by the bits of a hash of each island's name, so an edit or a new file regroups
// only near itself, and every machine comes to the same grouping.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "symbols/table.h"

namespace cuweld::symbols {

// What one island's link compiles. Costs are in bytes of PTX, of which nvlink does 330 kB a second.
struct Load {
  std::string name;  // The same in every build.
  std::uint64_t own_cost = 0;
  std::vector<Index> code;  // Symbols, each once.
};

// Sets of indices into `loads`.
std::vector<std::vector<Index>> group_by_cost(const std::vector<Load>& loads, const Table& table);

// Of linking those together.
std::uint64_t cost_of(const std::vector<Index>& group, const std::vector<Load>& loads,
                      const Table& table);

}  // namespace cuweld::symbols
