// The symbol table of a device link: which objects define and use each symbol, and which other
// symbols it refers to.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "binary/references.h"
#include "symbols/inputs.h"

namespace cuweld::symbols {

// All definitions of a name, in every object and for every architecture, are merged into one Symbol
// with the union of their references. A file-local name has a separate Symbol for each object.
struct Symbol {
  std::string name;
  binary::SymbolKind kind = binary::SymbolKind::function;
  binary::Binding binding = binary::Binding::weak;  // The strongest of its definitions.

  // Lists of objects, in link order.
  std::vector<Index> definers;
  std::vector<Index> declarers;       // They have it as an undefined symbol.
  std::vector<Index> users;           // Their device code refers to it.
  std::vector<Index> address_takers;  // They take the address of this function or kernel.
  std::vector<Index> host_definers;   // Their host code has a copy of this variable.

  std::vector<Index> uses;  // The symbols that it refers to.
  bool takes_addresses = false;
  bool calls_indirectly = false;

  std::uint64_t size = 0;  // In bytes. For code, the real or estimated size of its PTX.

  bool is_kernel() const { return kind == binary::SymbolKind::kernel; }
  bool is_code() const { return is_kernel() || kind == binary::SymbolKind::function; }

  // Whether it is a variable that outlives a kernel, and is not a compiler-generated literal.
  bool is_state() const;
  bool is_private_state() const { return binding == binary::Binding::local && is_state(); }

  // Whether no object defines it, and the driver does not supply it.
  bool is_missing() const;
};

struct SymbolTable {
  // Reads the objects' machine code or PTX, on several cores.
  explicit SymbolTable(const std::vector<Object>& objects);

  std::vector<Symbol> symbols;

  // The symbols of each object.
  std::vector<std::vector<Index>> defined;
  std::vector<std::vector<Index>> declared;

  // Says why the symbols of some object could not be read. Empty if the table is complete.
  std::string read_error;

  // Calls `visit` once for each symbol that can be reached from the `pending` ones. It follows the
  // references of a symbol only if `visit` returns true.
  void walk(std::vector<Index> pending, const std::function<bool(Index)>& visit) const;
};

}  // namespace cuweld::symbols
