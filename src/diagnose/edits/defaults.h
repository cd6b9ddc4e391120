// Edits that give a CMAKE_* variable or its property a value, without overriding one that the user
// passes with -D or in the environment.
#pragma once

#include <string>
#include <string_view>

#include "diagnose/common.h"

namespace cuweld::diagnose {

// How CMake code at one call can test that the user has not chosen a value for a variable.
struct NoUserValueTest {
  NoUserValueTest(const Project& project, const Call& call, std::string_view variable);

  Edits preparation;  // Lines that must come before the call.
  std::string test;   // Empty if the project's own value always wins anyway.
};

// Applies the edits at a call only if that test is true, and `otherwise` if it is not.
Edits unless_user_sets(const Project& project, const Call* call, std::string_view variable,
                       Edits edits, Edits otherwise = {});

// As set_property(), for a property that the variable CMAKE_<name> initialises.
Edits set_default_property(const Project& project, const Target& target, std::string_view name,
                           std::string_view value);

// Makes a set() assign another variable.
Edits rename_assignment(const Project& project, const Call& call, std::string_view variable);

// Moves a set() before an earlier call. It is copied instead if later targets need it where it is.
Edits set_earlier(const Project& project, const Call& call, const Call& destination);

}  // namespace cuweld::diagnose
