// The device symbols of a link: who defines, declares and uses each, and what each refers to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/references.h"
#include "symbols/inputs.h"

namespace cuweld::symbols {

// The definitions of one name, in every object and for every architecture, are one symbol, which
// does all that any of them does. A file-local name is one symbol for each object.
struct Symbol {
  std::string name;
  binary::SymbolKind kind = binary::SymbolKind::function;
  binary::Binding binding = binary::Binding::weak;  // The strongest of its definitions.

  // Objects, in the order of the link.
  std::vector<Index> definers;
  std::vector<Index> declarers;       // They leave it undefined.
  std::vector<Index> users;           // Their device code names it.
  std::vector<Index> address_takers;  // Of a function or a kernel.
  std::vector<Index> registrars;      // Of a weak variable: their host code has a copy of it.

  std::vector<Index> uses;  // Symbols.
  bool takes_addresses = false;
  bool calls_indirectly = false;

  std::uint64_t size = 0;  // A variable's bytes. For code, those of its PTX, or an estimate.

  bool is_kernel() const { return kind == binary::SymbolKind::kernel; }
  bool is_code() const { return is_kernel() || kind == binary::SymbolKind::function; }

  // Whether it is a variable that outlives a kernel, and is not a literal of the compiler's.
  bool is_state() const;

  // Whether no object defines it, and the driver does not.
  bool is_missing() const;
};

struct Table {
  // Reads the objects' machine code or PTX, on several cores.
  explicit Table(const std::vector<Object>& objects);

  std::vector<Symbol> symbols;

  // The symbols of each object.
  std::vector<std::vector<Index>> defined;
  std::vector<std::vector<Index>> declared;

  // If the table does not show all that an object uses, why.
  std::string gap;

  // Marks the symbols that refer to a marked one, however indirectly. Each is marked with the one
  // that it leads to.
  using Marks = std::vector<std::optional<Index>>;
  void spread(Marks& marks) const;
};

}  // namespace cuweld::symbols
