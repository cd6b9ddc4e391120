// FindCUDA splits flags at spaces and at semicolons alike. These are the flags that arguments hold,
// still as CMake code: with their variables, and escaped for a quoted argument.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

using Flags = std::vector<std::string>;

// Quotes inside a flag are escaped once more, to get past the shell that will now read them.
Flags split_flags(std::string_view argument);
Flags flags_in(const Job& job, const Statement& statement, const Arguments& arguments);

// Whether a flag holds a variable that is, or may be, a list.
bool may_hold_list(const Job& job, const Statement& statement, const std::string& flag);

std::string spaced(const Flags& flags);
std::string as_arguments(const Flags& flags);

// Takes out the flags that choose architectures, and returns the same choice as CMake writes it:
// "75 80-real". If that cannot be done for each of them, it takes none and returns nothing.
std::optional<std::string> take_architectures(Flags& flags);
bool names_architecture(std::string_view flags);

// The same for -std=c++17, which gives "17".
std::optional<std::string> take_standard(Flags& flags);
bool names_standard(std::string_view flags);

bool names_optimisation(std::string_view flags);

}  // namespace cuweld::migrate
