#include "diagnose/rule.h"

#include <algorithm>

namespace cuweld::diagnose {

// CMakeLists.txt generates rule-list.h, which has one line RULE(name) for each file in rules/.
namespace rules {
#define RULE(name)        \
  namespace name {        \
  extern const Rule rule; \
  }
#include "rule-list.h"
#undef RULE
}  // namespace rules

std::span<const Rule* const> all_rules() {
  static constexpr std::array all = {
#define RULE(name) &rules::name::rule,
#include "rule-list.h"
#undef RULE
  };
  return all;
}

const Rule* find_rule(std::string_view name) {
  const auto found = std::ranges::find(all_rules(), name, &Rule::name);
  return found == all_rules().end() ? nullptr : *found;
}

}  // namespace cuweld::diagnose
