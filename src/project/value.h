#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "project/trace.h"

namespace cuweld::project {

// Whether if() takes this constant as true.
bool is_true(std::string_view constant);

// The value of a variable or a property, and where its parts came from.
struct Value {
  std::string text;
  std::vector<Word> words;       // Empty for a value from the command line or the environment.
  const Call* set_by = nullptr;  // The last call that changed it, or null for such a value.

  bool is_true() const { return project::is_true(text); }

  // Adds list elements.
  void append(const std::vector<Word>& elements, const Call* call);
};

using Properties = std::map<std::string, Value, std::less<>>;

// Null if the property is not set.
const Value* find(const Properties& properties, std::string_view name);

}  // namespace cuweld::project
