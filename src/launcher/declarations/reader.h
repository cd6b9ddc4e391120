// Splitting preprocessed C++ into declarations, by their shape alone.
//
// The reader knows no types, so it accepts only shapes that can mean one thing. Everything else is
// of the kind `other`, which its users must take to act in any way.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "launcher/declarations/tokens.h"

namespace cuweld::launcher {

struct Declaration {
  enum class Kind {
    block,   // A namespace, or `extern "C" { }`.
    record,  // A struct, class or union, with or without its members.
    enumeration,
    enumerator,
    function,  // Outside a class, `T x(y);` is one too.
    body,      // A function's, with its member initialisers. It has the function's name.
    variable,
    alias,  // A typedef, an alias or a using-declaration.
    other,
  };

  Kind kind = Kind::other;

  // These count tokens.
  Index begin = 0;
  Index head = 0;  // After any `template <...>`.
  Index end = 0;
  Index name = no_index;    // Or the keyword `operator`. There is none if it declares several.
  Index opener = no_index;  // That of its members, its parameters or its initialiser.

  // These count declarations. Those within a declaration follow it.
  Index parent = no_index;
  Index next = 0;  // The first that is not within it.

  bool is_template = false;  // Or within one. An explicit specialisation is none.
  bool is_in_project = false;
};

struct Attribute {
  std::string_view name;  // With no namespace, and no underscores around it.
  Index arguments;        // They run from here to `end`.
  Index end;
};

class Declarations {
 public:
  // `toolkit` is its directory, as line markers spell it. Throws UnreadableSource.
  Declarations(std::string_view text, std::string_view toolkit);

  const Tokens& tokens() const { return tokens_; }
  Index size() const { return static_cast<Index>(all_.size()); }
  const Declaration& operator[](Index index) const { return all_[index]; }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

  // Whether a token is the user's own: not in a system header, nor in one of the toolkit's.
  bool is_in_project(Index token) const;

  bool is_in_main_file(Index token) const { return tokens_.region_of(token).file == main_file_; }

  bool is_member(const Declaration& declaration) const {
    return declaration.parent != no_index &&
           all_[declaration.parent].kind == Declaration::Kind::record;
  }

  // Whether a keyword stands before a declaration's name, or anywhere if it has none.
  bool has_specifier(const Declaration& declaration, std::string_view keyword) const;

  bool is_constexpr(const Declaration& declaration) const {
    return has_specifier(declaration, "constexpr") || has_specifier(declaration, "consteval");
  }

  // Calls `visit` with the index of each of a declaration's tokens that is not a member's.
  template <typename Visit>
  void for_each_own_token(Index index, const Visit& visit) const {
    Index at = all_[index].begin;
    for (Index child = index + 1; child < all_[index].next; child = all_[child].next) {
      while (at < all_[child].begin) visit(at++);
      at = all_[child].end;
    }
    while (at < all_[index].end) visit(at++);
  }

  // Those among its own tokens.
  std::vector<Attribute> attributes_of(Index index) const;
  bool has_attribute(Index index, std::initializer_list<std::string_view> names) const;

 private:
  void read_members(Index begin, Index end, Index parent);
  void read_enumerators(Index begin, Index end, Index parent);

  Tokens tokens_;
  std::string_view toolkit_;
  std::string_view main_file_;
  std::vector<Declaration> all_;
};

// Marks the project's functions, and their bodies, that neither run on the device nor can be
// evaluated for it, and that hold no code which does.
std::vector<bool> host_only_functions(const Declarations& declarations);

// The index after the `>` that closes the `<` at `at`. No index if the declaration ends first.
Index skip_angles(const Tokens& tokens, Index at);

inline bool opens_attribute(const Tokens& tokens, Index at) {
  if (tokens.kind(at) == TokenKind::with_operand)
    return tokens[at].starts_with("__attribute") && tokens[at + 1] == "(";
  return tokens.skip(at) > at + 3 && tokens[at][0] == '[' && tokens[at + 1][0] == '[';
}

// The index after the attribute that opens at `at`.
inline Index skip_attribute(const Tokens& tokens, Index at) {
  return tokens.skip(tokens[at] == "[" ? at : at + 1);
}

}  // namespace cuweld::launcher
