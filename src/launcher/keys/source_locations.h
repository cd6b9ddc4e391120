// Finding the lines whose numbers can end up in the code.
//
// __builtin_LINE() and its relatives give their own location, except in a default argument or a
// member initialiser, where they give the caller's. So when a library has source_location in a few
// default arguments, as Thrust does, only the lines that call those functions have to keep their
// numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuweld::launcher {

// The regions of the preprocessor's output whose locations matter, each from the line marker before
// it. Empty if they cannot all be found, so that any line's location may matter. An assert is left
// out, as read_preprocessed() adds its location to the tokens.
std::optional<std::string> location_dependent_code(std::string_view text);

}  // namespace cuweld::launcher
