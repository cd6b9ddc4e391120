// Reads the nvcc flags in CUDA_NVCC_FLAGS and after OPTIONS, as they are written in CMake code.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "migrate/rewrite/context.h"

namespace cuweld::migrate {

inline constexpr std::string_view nvcc_flags = "CUDA_NVCC_FLAGS";

// CUDA_NVCC_FLAGS_<CONFIG>, or CUDA_NVCC_FLAGS for an empty build type.
inline std::string flags_variable(const std::string& build_type) {
  return std::string(nvcc_flags) + variable_suffix(build_type);
}

// Whether an assignment discards the variable's earlier value.
bool overwrites(const Statement* assignment);

// Each flag is still CMake code: its variables are unexpanded, and it is escaped for use in quotes.
using Flags = std::vector<std::string>;

// This is FindCUDA's grammar and not a shell's: it splits at both spaces and semicolons. Quotes
// inside a flag are escaped once more, because CMake's CUDA language passes flags through a shell.
Flags split_flags(std::string_view argument);
Flags flags_in(const Context& ctx, const Statement& statement, const Arguments& arguments);

// Writes flags as the arguments of a command, with quotes where they are needed.
std::string as_arguments(const Flags& flags);

// Removes the flags that choose architectures, and returns the same choice in CMake's syntax, such
// as "75 80-real". If any of them has no equivalent there, it removes none and returns nothing.
std::optional<std::string> take_architectures(Flags& flags);

// Removes -std=c++17 or the like, and returns "17".
std::optional<std::string> take_standard(Flags& flags);

// A test for whether a text contains a certain kind of flag.
using FlagTest = bool (*)(std::string_view flags);
bool names_architecture(std::string_view flags);
bool names_standard(std::string_view flags);

// Whether a flag among the arguments comes from a variable, and so may be anything.
bool has_unknown_flags(const Arguments& arguments);

// Whether any of the flags contains a variable that may expand to a list.
bool may_expand_to_list(const Context& ctx, const Statement& statement, const Flags& flags);

// These tell where a flag that passes the test may be, in any configuration. "The lists" are
// CUDA_NVCC_FLAGS and its per-configuration variants.
bool may_have_flag(const Arguments& arguments, FlagTest test);
bool options_may_have(const CompileMacro& macro, FlagTest test);
bool lists_may_have(const Context& ctx, FlagTest test);
Statements list_assignments_that_may_have(const Context& ctx, FlagTest test);

}  // namespace cuweld::migrate
