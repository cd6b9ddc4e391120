// Edits that remove flags, restrict them to one language, or turn a list of them into a string.
#pragma once

#include <functional>
#include <string_view>

#include "diagnose/queries/flags.h"
#include "diagnose/queries/misrouted_flags.h"

namespace cuweld::diagnose {

// Removes the flag that a literal mention is part of. An option that only introduces it, such as
// -Xcompiler or -gencode, is removed too, and so is an argument or a command that is left empty.
Edits remove_flag(const Mention& mention);

// Removes each flag where it was written.
Edits remove_flags(const MisroutedFlags& group);

using FlagPredicate = std::function<bool(const Flag&)>;

// Puts the flags inside "$<CONDITION:...>", as near as possible to the call that applies them. It
// wraps whole arguments if `may_wrap` accepts all the flags in them.
Edits wrap_flags(const Project& project, const MisroutedFlags& group, std::string_view condition,
                 const FlagPredicate& may_wrap);

// The same for compile flags that may come from add_definitions() or COMPILE_FLAGS. Those take no
// generator expressions, so their flags are moved to compile options.
Edits restrict_compile_flags(const Project& project, const MisroutedFlags& group,
                             std::string_view condition, const FlagPredicate& may_wrap);

// Rewrites a set() or list(APPEND) of flags as code that builds one string in `variable`. With
// `adding`, it appends to the variable even if the original call did not.
Edits as_string(const Call& call, std::string_view variable, bool adding);

}  // namespace cuweld::diagnose
