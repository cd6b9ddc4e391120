// Which objects of a device link must be linked together. docs/islands.md says why the rule is
// sound.
//
// Each part of a split link is compiled as a whole program, with its own copy of what it took in.
// That cannot be told from one link unless a variable has two copies, a function has two addresses,
// or a call crosses over. So objects that could bring that about are joined into an island. A
// function that reaches none of those things may be copied freely, and an island borrows it.
#pragma once

#include <optional>
#include <vector>

#include "symbols/table.h"

namespace cuweld::symbols {

// The clauses of the rule.
enum class Clause {
  reference,         // One needs the other's symbol, and cannot borrow it.
  duplicate,         // Both define it, and one strongly.
  weak_variable,     // Both have a copy of it that their device or host code uses.
  function_address,  // Both take the address of one weak function.
  indirect_call,     // Both call through pointers, or make pointers to call.
  device_runtime,    // Both need libcudadevrt, or have a kernel that it could launch.
  private_state,     // Both define a weak function that reaches a file-local variable.
};

// Why two objects are in one island.
struct Tie {
  Clause clause;
  Index symbol;
  Index cause;  // What `symbol` reaches that makes the tie, or else `symbol` again.
  Index object;
  Index other;
};

struct Island {
  std::vector<Index> members;
  std::vector<Tie> ties;  // Just enough of them to hold it together.
};

// In the order of their first members.
std::vector<Island> find_islands(const Table& table);

// The other objects whose functions the members reach.
std::vector<Index> lenders_to(const std::vector<Index>& members, const Table& table);

}  // namespace cuweld::symbols
