// What may be otherwise in another configuration than in the one that was traced. Only what cannot
// may be written down as the trace saw it.
#pragma once

#include <functional>
#include <string_view>

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

// Whether the user is meant to change the variable, from the command line.
bool is_option(const Statement* assignment);

// Whether the statement has run before each site, in a scope that the site sees.
bool reaches_every_site(const Job& job, const Statement& statement);

// Whether FindCUDA's own default is always in the cache by the time of a statement.
bool follows_a_load(const Job& job, const Statement& statement);

// Whether the variable's name is given to something that may assign it, such as a function.
bool is_set_indirectly(const Job& job, std::string_view variable);

// Whether the sites may see different values, among themselves or between configurations.
bool varies(const Job& job, std::string_view variable);

// Whether a variable's value may hold a text: as the sites saw it, or by any assignment to it or to
// the variables that go into it.
bool may_hold(const Job& job, const std::string& variable, std::string_view text);

// Whether flags, as they are written, hold one of a kind, or a variable that may.
using FlagKind = bool (*)(std::string_view flags);
bool may_be_of_kind(const Statement& statement, const Arguments& flags, FlagKind kind);
bool options_may_hold(const Site& site, FlagKind kind);
bool options_may_hold(const Job& job, FlagKind kind);

// The assignments to CUDA_NVCC_FLAGS and its kin that may give them a flag of a kind.
Statements assignments_of_kind(const Job& job, FlagKind kind);

// Whether any of those lists may hold such a flag at a site, wherever it came from.
bool flag_lists_may_hold(const Job& job, FlagKind kind);

}  // namespace cuweld::migrate
