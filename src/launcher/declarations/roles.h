// Which of a project's declarations matter only where they are named.
//
// Much acts without being named: operators, virtual functions, initialisers, attributes, pragmas,
// explicit instantiations, and the numbers that compilers give to unnamed types. So a declaration
// always matters unless it has one of the few shapes here, and has no effect (see effects.h).
#pragma once

#include <vector>

#include "launcher/declarations/reach.h"

namespace cuweld::launcher {

// How the compilers of a pass treat unused code.
struct UnusedCode {
  bool is_device_pass = false;
  bool is_removed = false;         // At -O0, GCC emits unused static functions and constants.
  bool counts_enumerators = true;  // -Wswitch-enum, which has every switch name every one.
};

// One for each declaration. Throws UnreadableSource for what could make any of them act.
std::vector<Role> roles_of(const Declarations& declarations, UnusedCode unused);

}  // namespace cuweld::launcher
