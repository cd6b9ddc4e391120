// A cache key for the declarations that a file can reach, in one pass of the preprocessor.
//
// It leaves out the declarations of the project's headers that nothing uses (see roles.h), and the
// __LINE__ of calls in functions that are never run. Two texts with one key compile to the same
// object, if they compile at all: what was left out may still have an error or a warning. So a
// result is reused only once the text has been checked as far as the last declaration that a change
// can affect. That prefix is the same in most files, which thus share the check.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "launcher/declarations/roles.h"
#include "os/hash.h"

namespace cuweld::launcher {

// What a result's entry keeps of its text, to find the changes in a later one. All are hashes.
struct Outline {
  // A declaration of a project's header that is not within a class.
  struct Unit {
    std::uint64_t tokens = 0;
    std::vector<std::uint64_t> unused_names;

    static auto fields(auto& self) { return std::tie(self.tokens, self.unused_names); }
  };

  std::vector<Unit> units;
  std::vector<std::uint64_t> enumerator_values;  // Of the enumerations that are used. Sorted.

  static auto fields(auto& self) { return std::tie(self.units, self.enumerator_values); }
};

struct Prefix {
  std::size_t size = 0;  // In bytes.
  std::size_t open_braces = 0;
  os::Digest tokens;
};

class DeclarationKey {
 public:
  // Throws UnreadableSource.
  DeclarationKey(const Declarations& declarations, UnusedCode unused);

  const os::Digest& digest() const { return digest_; }
  const Outline& outline() const { return outline_; }

  // Whether some generated code names a declaration that the digest leaves out.
  bool names_unused_declaration(std::string_view code) const;

  // What to check, given that an earlier text with the same digest compiled in silence. Empty if
  // no prefix can show that this one does too.
  std::optional<Prefix> prefix_to_check(const Outline& earlier) const;

 private:
  struct UnitEnd {
    Prefix prefix;
    std::vector<std::uint64_t> names;  // All that it holds.
  };

  void list_units(const Declarations& declarations, const std::vector<Role>& roles,
                  const std::vector<bool>& is_reached);

  os::Digest digest_;
  Outline outline_;
  std::vector<UnitEnd> ends_;  // By unit.
};

}  // namespace cuweld::launcher
