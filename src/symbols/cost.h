// Decides which islands are cheaper to link together than apart.
//
// Each run of nvlink has a fixed cost, and compiles its own copy of the inline and borrowed
// functions. So islands that have much code in common start in one group, and all the others start
// in one more. Each group is then split in two repeatedly, as long as that adds little work.
// The bits of a hash of each island's name choose its half. An edit or a new file therefore changes
// only its own group, and every machine gets the same groups.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "symbols/symbol_table.h"

namespace cuweld::symbols {

// What linking one island compiles. Costs are in bytes of PTX; nvlink compiles 330 kB a second.
struct LinkWork {
  std::string name;  // The same in every build.
  std::uint64_t own_cost = 0;
  std::vector<Index> code;  // Its functions and kernels, which other islands may have too.
};

// Returns groups of indices into `work`.
std::vector<std::vector<Index>> group_by_cost(const std::vector<LinkWork>& work,
                                              const SymbolTable& table);

// The cost of linking a group of islands together.
std::uint64_t cost_of(const std::vector<Index>& group, const std::vector<LinkWork>& work,
                      const SymbolTable& table);

}  // namespace cuweld::symbols
