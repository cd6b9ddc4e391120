// From islands to the runs of nvlink that link them.
#pragma once

#include <string>
#include <vector>

#include "symbols/islands.h"

namespace cuweld::symbols {

// One or more islands that are linked together.
struct Batch {
  std::vector<Index> islands;
  std::vector<Index> members;  // Objects.

  // The members' kernels and variables that the link must keep. Left to itself it would drop those
  // that only another batch's host code uses. A weak symbol is kept by one batch alone.
  std::vector<Index> kept;

  std::vector<Index> namesakes;  // Variables for which its islands are kept together.
  std::vector<Index> constants;  // Likewise. Their offsets are in the code, so one batch has all.
  std::uint64_t cost = 0;
};

struct Batching {
  bool ignores_host_uses = false;  // nvlink's -ignore-host-info
  bool weighs_cost = true;         // Else each island is a batch, but for namesakes and constants.
};

std::vector<Batch> make_batches(const Inputs& inputs, const Table& table,
                                const std::vector<Island>& islands, const Batching& batching);

// Why only one link of all the objects is sure to behave as nvcc's. Empty if nothing says so.
std::string obstacle_to_splitting(const Inputs& inputs, const Table& table);

}  // namespace cuweld::symbols
