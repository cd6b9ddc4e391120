// The closed list of the ways in which a migrated build may differ. docs/migrate.md has it too.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "migrate/proof/compare.h"
#include "migrate/proof/include_order.h"
#include "migrate/proof/toolkit_files.h"

namespace cuweld::migrate {

// What it takes to judge a difference, besides the difference.
struct Circumstances {
  // Whether any source file, or header that one names, has an identifier in its code.
  std::function<bool(std::string_view)> sources_mention;
  Toolkit toolkit;
  IncludeOrders include_orders{};
};

struct Excuse {
  std::string_view name;
  std::string_view reason;
  bool (*applies)(const Difference&, Circumstances&);
};

const std::vector<Excuse>& excuses();

// Null if the difference may matter.
const Excuse* excuse_for(const Difference& difference, Circumstances& circumstances);

}  // namespace cuweld::migrate
