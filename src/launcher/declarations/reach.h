// Following names from the declarations that act to all the others that they can use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "launcher/declarations/reader.h"

namespace cuweld::launcher {

// When a declaration matters. One that matters makes those around it matter too.
enum class Need : std::uint8_t {
  always,
  with_parent,  // An enumerator that is named also brings in its enumeration.
  when_named,
  for_members,  // Only then.
};

struct Role {
  Need need = Need::always;

  // A function that only runs where it is named. Its declaration is no use of that name.
  bool is_called_by_name = false;

  // An enumerator's value, if that is to stand for its tokens.
  std::optional<std::int64_t> value;
};

// Says for each declaration whether it matters. Any name that one of those holds, even in a pragma,
// counts as a use of every declaration of that name, in any scope.
std::vector<bool> reached(const Declarations& declarations, const std::vector<Role>& roles);

// Gives an enumeration's enumerators their values and the need `when_named`, if every initialiser
// is a literal. Otherwise it gives them the need `with_parent`.
void separate_enumerators(const Declarations& declarations, Index enumeration,
                          std::vector<Role>& roles);

// What stands in a key for such an enumerator, or for the range that they give their enumeration.
// Empty for other declarations.
std::string summary_of_values(const Declarations& declarations, Index index,
                              const std::vector<Role>& roles);

}  // namespace cuweld::launcher
