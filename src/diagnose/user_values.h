// Edits that give a CMAKE_* variable or its property a value, and yield to the one a user passes.
#pragma once

#include <string>
#include <string_view>

#include "diagnose/mend.h"
#include "project/project.h"

namespace cuweld::diagnose {

// How code at one call can tell that the user has chosen no other value for a variable.
struct DefaultTest {
  DefaultTest(const project::Project& project, const project::Call& call,
              std::string_view variable);

  Edits preparation;  // Lines that must come before the call.
  std::string test;   // Empty if the project's own value always wins.
};

// Makes edits at a call count only where that test holds. `otherwise` are the edits for elsewhere.
Edits as_default(const project::Project& project, const project::Call* call,
                 std::string_view variable, Edits edits, Edits otherwise = {});

// As set_property(), for a property that the variable CMAKE_<name> initialises.
Edits set_default_property(const project::Project& project, const project::Target& target,
                           std::string_view name, std::string_view value);

// Makes a set() assign another variable.
Edits rename_assignment(const project::Project& project, const project::Call& call,
                        std::string_view variable);

// Puts a set() before an earlier call. It also stays where it is if later targets take its value.
Edits set_earlier(const project::Project& project, const project::Call& call,
                  const project::Call& destination);

// Whether a call is a set() that leaves an entry of the cache as it is.
bool sets_cache_default(const project::Call& call);

}  // namespace cuweld::diagnose
