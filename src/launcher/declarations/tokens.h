// The tokens of preprocessed C++, with their brackets matched and their places in the source.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cuweld::launcher {

// The text has something that the reader cannot be sure of. what() names it, as in "a digraph".
struct UnreadableSource : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Index = std::uint32_t;
constexpr Index no_index = std::numeric_limits<Index>::max();

// Tokens with the same spelling have the same symbol. Symbols count from 0.
using Symbol = std::uint32_t;

// The runs of letters and digits in a text that is not split into tokens.
std::vector<std::string_view> names_in_text(std::string_view text);

enum class TokenKind : std::uint8_t {
  punctuation,
  name,
  number,
  string,     // Or a character literal.
  directive,  // A whole line, such as a pragma.
  type_keyword,
  specifier,     // Such as `static` and `const`.
  class_key,     // `struct`, `class`, `union` or `enum`.
  with_operand,  // A keyword that brackets follow within a declaration, such as `decltype`.
  other_keyword,
};

// The tokens from one line marker to the next.
struct Region {
  Index first_token = 0;
  Index offset = 0;  // Of the line after the marker.
  Index line = 0;
  std::string_view file;        // As the marker spells it.
  bool hides_warnings = false;  // It is in a system header, or comes from the macro of one.
  bool is_system_file = false;
};

class Tokens {
 public:
  static constexpr std::size_t deepest_nesting = 256;

  // The text must outlive this. Throws UnreadableSource.
  explicit Tokens(std::string_view text);

  Index size() const { return static_cast<Index>(tokens_.size()); }
  std::size_t symbol_count() const { return spellings_.size(); }

  // Outside the text there is empty punctuation.
  Symbol symbol(Index at) const { return at < size() ? tokens_[at].symbol : 0; }
  std::string_view operator[](Index at) const { return spellings_[symbol(at)]; }
  TokenKind kind(Index at) const { return kinds_[symbol(at)]; }
  bool is_name(Index at) const { return kind(at) == TokenKind::name; }

  Symbol find(std::string_view spelling) const;                       // 0 if no token has it.
  std::uint64_t hash(Index at) const { return hashes_[symbol(at)]; }  // Of its spelling.

  // The index after a token, or after all that it encloses if it opens a bracket.
  Index skip(Index at) const { return at < size() ? tokens_[at].next : at + 1; }

  // Whether one of the tokens in [begin, end) has that spelling.
  bool has(Index begin, Index end, std::string_view spelling) const;

  std::size_t end_offset(Index at) const { return tokens_[at].offset + (*this)[at].size(); }
  const std::vector<Region>& regions() const { return regions_; }
  const Region& region_of(Index at) const;
  Index line_of(Index at) const;

 private:
  struct Token {
    Index offset;
    Symbol symbol;
    Index next;
  };

  std::size_t slot_of(std::string_view spelling, std::uint64_t hash) const;
  Symbol intern(std::string_view spelling, TokenKind kind);
  void add(std::string_view spelling, TokenKind kind);
  void read_marker(std::string_view line);

  std::string_view text_;
  std::vector<Token> tokens_;

  // By symbol.
  std::vector<std::string_view> spellings_ = {""};
  std::vector<TokenKind> kinds_ = {TokenKind::punctuation};
  std::vector<std::uint64_t> hashes_ = {0};

  std::vector<Symbol> slots_;  // A hash table. std::unordered_map would double the time.
  std::array<Symbol, 128> one_character_symbols_{};
  std::vector<Region> regions_ = {{}};
  std::unordered_map<std::string_view, bool> system_files_;
  std::vector<Index> open_brackets_;

  // Where line_of() last stopped counting.
  mutable Index counted_offset_ = 0;
  mutable Index counted_line_ = 0;
};

}  // namespace cuweld::launcher
