// Finds the islands of a device link: the sets of objects that must be linked together.
//
// Each part of a split link is compiled as a whole program, with its own copy of the code that it
// uses. The result behaves like a single link unless a variable gets two copies, a function gets
// two addresses, or a call crosses parts. So objects that could cause one of those are joined into
// an island. A function that can cause none of them is safe to copy, and any island may borrow it.
// docs/islands.md explains why these rules are enough.
#pragma once

#include <vector>

#include "symbols/symbol_table.h"

namespace cuweld::symbols {

// Why two objects must be in the same island.
enum class JoinReason {
  reference,         // One needs the other's symbol, and cannot borrow it.
  duplicate,         // Both define a symbol, and not both weakly.
  weak_variable,     // Both use an inline or template variable, in device or host code.
  function_address,  // Both take the address of one weak function.
  indirect_call,     // Both call through pointers, or make pointers to call.
  device_runtime,    // Both need libcudadevrt, or have a kernel that it could launch.
  private_state,     // Both define a weak function that reaches a file-local variable.
};

struct Join {
  JoinReason reason;
  Index symbol;
  Index cause;  // The symbol that forces the join: `symbol` itself, or one that it reaches.
  Index object;
  Index other;
};

struct Island {
  std::vector<Index> members;
  std::vector<Join> joins;  // A spanning tree of the members.
};

// Returns the islands in the order of their first members.
std::vector<Island> find_islands(const SymbolTable& table);

// Returns the other objects from which `members` borrow functions.
std::vector<Index> borrowed_objects(const std::vector<Index>& members, const SymbolTable& table);

}  // namespace cuweld::symbols
