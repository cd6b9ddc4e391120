// The complete list of the ways in which a migrated build may differ from the original. The same
// list is in docs/migrate.md.
#pragma once

#include <string_view>
#include <vector>

#include "migrate/proof/snapshot.h"
#include "migrate/proof/source_index.h"
#include "migrate/proof/toolkit_files.h"

namespace cuweld::migrate {

// The facts about the original project that decide whether a difference is allowed.
struct ProjectFacts {
  SourceIndex sources;
  FoundToolkit toolkit;
};

struct AllowedDifference {
  std::string_view name;
  std::string_view reason;
  bool (*applies)(const Difference&, ProjectFacts&);
};

const std::vector<AllowedDifference>& allowed_differences();

// Sets `allowed_by` in each difference that is on the list.
std::vector<Difference> mark_allowed(std::vector<Difference> differences, ProjectFacts& facts);

}  // namespace cuweld::migrate
