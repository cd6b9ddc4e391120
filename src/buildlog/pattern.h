#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "os/text.h"

namespace cuweld::buildlog {

using Captures = std::vector<std::string_view>;

// Matches a whole text against a pattern in which {} stands for any text, and returns what each {}
// matched. Each matches as little as it can and nothing backtracks, so long lines are cheap.
std::optional<Captures> match(std::string_view pattern, std::string_view text);

using os::trim;

// The value of a text that is all digits, or else 0.
int number(std::string_view text);

}  // namespace cuweld::buildlog
