// Removes architectures for the toolkits that do not support them, and keeps them for the others.
#pragma once

#include <vector>

#include "arch/version.h"
#include "diagnose/common.h"

namespace cuweld::diagnose {

enum class Age { too_old, too_new };

struct DropRequest {
  Age age = Age::too_old;
  arch::Version toolkit;       // The version that does not support them.
  Architectures rejected;      // Ascending.
  OriginChains origins;        // From each place that names one of them.
  bool others_remain = false;  // Whether the project also names supported architectures.
  Architecture replacement;    // Used if the list would otherwise be left empty.
};

// Returns the parts of the fix.
std::vector<Edits> drop_architectures(const Project& project, const DropRequest& request);

}  // namespace cuweld::diagnose
