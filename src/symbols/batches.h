// Groups islands into batches. Each batch is one run of nvlink.
#pragma once

#include <string>
#include <vector>

#include "symbols/islands.h"

namespace cuweld::symbols {

struct Batch {
  std::vector<Index> islands;
  std::vector<Index> members;  // The objects of those islands.

  // The members' kernels and variables that nvlink must be told to keep. It would otherwise drop
  // those that only another batch's host code uses. A weak symbol is kept by just one batch.
  std::vector<Index> kept;

  // The variables that forced its islands into one batch, if any.
  std::vector<Index> same_named_statics;  // One for each name.
  std::vector<Index> constants;  // A module has one constant bank, with offsets fixed in the code.

  std::uint64_t cost = 0;
};

struct BatchOptions {
  bool ignores_host_uses = false;  // nvlink's -ignore-host-info
  bool groups_by_cost = true;      // If false, batches are as small as is safe.
};

std::vector<Batch> make_batches(const Inputs& inputs, const SymbolTable& table,
                                const std::vector<Island>& islands, const BatchOptions& options);

// Says why a split link might not behave like nvcc's. Empty if the link can be split.
std::string reason_not_to_split(const Inputs& inputs, const SymbolTable& table);

}  // namespace cuweld::symbols
