// Takes architectures from the toolkits that lack them, and keeps them for the toolkits that do
// not.
#pragma once

#include <optional>
#include <vector>

#include "arch/architecture.h"
#include "arch/version.h"
#include "diagnose/mend.h"
#include "diagnose/unsupported.h"

namespace cuweld::diagnose {

struct Dropping {
  Age age = Age::too_old;
  arch::Version toolkit;                     // The one that lacks them.
  std::vector<arch::Architecture> rejected;  // Ascending.
  std::vector<project::Trail> trails;        // From each place that names one of them.
  bool others_remain = false;
  arch::Architecture replacement;  // For a list that would be left empty.
};

// The parts of the fix.
std::vector<Edits> drop_architectures(const project::Project& project, const Dropping& dropping);

}  // namespace cuweld::diagnose
