// A device link in nvcc's place.
//
// nvcc is asked for its plan, and each step of it runs as written, but for the device link. That is
// split into batches of islands (split.h) where it is safe and pays, and else is one link
// (one_link.h). Either way its results are cached, and it yields one cubin for each architecture.
#pragma once

#include <string>
#include <vector>

#include "launcher/ledger.h"

namespace cuweld::launcher {

enum class Splitting { none, by_cost, every_island };

struct LinkSettings {
  Splitting splitting = Splitting::by_cost;
  bool verifies = false;
};

// Returns nvcc's exit status. Throws UnsupportedCommand before it has printed anything.
int link(const std::vector<std::string>& command, Ledger& ledger, const LinkSettings& settings);

}  // namespace cuweld::launcher
