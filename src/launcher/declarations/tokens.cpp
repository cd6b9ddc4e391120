#include "launcher/declarations/tokens.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "launcher/keys/line_markers.h"
#include "os/hash.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr auto keywords = std::to_array<std::pair<TokenKind, std::string_view>>({
    {TokenKind::type_keyword,
     "auto bool char char8_t char16_t char32_t double float int long short signed unsigned void "
     "wchar_t __int128 __signed__ _Complex __complex__"},
    {TokenKind::specifier,
     "const consteval constexpr constinit explicit extern inline mutable register static "
     "thread_local typedef typename virtual volatile __const __extension__ __inline __inline__ "
     "__noinline__ __restrict __restrict__ __thread __volatile__"},
    {TokenKind::class_key, "class enum struct union"},
    {TokenKind::with_operand,
     "alignas asm decltype noexcept throw __asm __asm__ __attribute __attribute__ __decltype "
     "__typeof __typeof__"},
    {TokenKind::other_keyword,
     "alignof and and_eq bitand bitor break case catch co_await co_return co_yield compl concept "
     "const_cast continue default delete do dynamic_cast else export false for friend goto if "
     "namespace new not not_eq nullptr operator or or_eq private protected public "
     "reinterpret_cast requires return sizeof static_assert static_cast switch template this true "
     "try typeid using while xor xor_eq __alignof __alignof__ __null"},
});

// Bytes beyond ASCII, and the escapes that stand for them, are letters too.
constexpr auto name_characters = [] {
  std::array<bool, 256> table{};
  for (std::size_t c = 0; c < table.size(); ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               c == '_' || c == '$' || c == '\\' || c >= 0x80;
  }
  return table;
}();

bool is_in_name(char c) { return name_characters[static_cast<unsigned char>(c)]; }
bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t end_of_name(std::string_view text, std::size_t at) {
  while (at < text.size() && is_in_name(text[at])) ++at;
  return at;
}

std::size_t end_of_number(std::string_view text) {
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_sign = (c == '+' || c == '-') && os::contains("eEpP", text.substr(at - 1, 1));
    const bool is_separator = c == '\'' && at + 1 < text.size() && is_in_name(text[at + 1]);
    if (!is_in_name(c) && c != '.' && !is_sign && !is_separator) break;
  }
  return at;
}

// `quote` is where it opens, after any prefix. A suffix is part of it.
std::size_t end_of_string(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  if (text.substr(0, at).ends_with("R\"")) {
    const std::string_view delimiter = text.substr(at, text.substr(at, 17).find('('));
    const std::string closer = ')' + std::string(delimiter.substr(0, 17)) + '"';
    at = os::find(text, closer, at);
    if (at != std::string_view::npos) at += closer.size() - 1;
  } else {
    while (at < text.size() && text[at] != text[quote] && text[at] != '\n')
      at += text[at] == '\\' ? 2 : 1;
  }
  if (at >= text.size() || text[at] == '\n') throw UnreadableSource("a literal that does not end");
  return end_of_name(text, at + 1);
}

std::size_t end_of_punctuation(std::string_view text) {
  if (text.size() == 1 || is_in_name(text[1]) || text[1] <= ' ' || text[1] == '(' || text[1] == ')')
    return 1;
  if (text.starts_with("::")) return 2;
  if (os::starts_with_one_of(text, {"//", "/*"})) throw UnreadableSource("a comment that was kept");
  if (os::starts_with_one_of(text, {"<%", "%>", ":>", "%:"}) ||
      (text.starts_with("<:") && !text.starts_with("<::"))) {
    throw UnreadableSource("a digraph");
  }
  if (os::starts_with_one_of(text, {"<<<", ">>>", "<<=", ">>=", "<=>", "->*", "..."})) return 3;
  return os::starts_with_one_of(text, {"->", "&&", "||", "++", "--", "<<", ">>", "<=", ">=", "==",
                                       "!=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ".*"})
             ? 2
             : 1;
}

// The size and kind of the token with which a text begins. A keyword is taken for a name.
std::pair<std::size_t, TokenKind> first_token(std::string_view text) {
  const char c = text[0];
  if (is_decimal_digit(c) || (c == '.' && text.size() > 1 && is_decimal_digit(text[1])))
    return {end_of_number(text), TokenKind::number};
  const std::size_t size = end_of_name(text, 0);
  if (size < text.size() && (text[size] == '"' || text[size] == '\'') &&
      os::is_one_of(text.substr(0, size), {"", "L", "u", "U", "u8", "R", "LR", "uR", "UR", "u8R"}))
    return {end_of_string(text, size), TokenKind::string};
  if (size > 0) return {size, TokenKind::name};
  return {end_of_punctuation(text), TokenKind::punctuation};
}

}  // namespace

std::vector<std::string_view> names_in_text(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = end_of_name(text, at);
    if (end > at) names.push_back(text.substr(at, end - at));
    at = end;
  }
  return names;
}

Tokens::Tokens(std::string_view text) : text_(text) {
  if (text.size() >= no_index / 2) throw UnreadableSource("more than 2 GB of text");
  tokens_.reserve(text.size() / 4);
  for (auto [kind, words] : keywords) {
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find(' '));
      words.remove_prefix(std::min(word.size() + 1, words.size()));
      intern(word, kind);
    }
  }
  while (!text.empty()) {
    if (static_cast<unsigned char>(text[0]) <= ' ') {
      text.remove_prefix(1);
    } else if (text[0] != '#') {
      const auto [size, kind] = first_token(text);
      add(text.substr(0, size), kind);
      text.remove_prefix(size);
    } else if (const std::string_view line = os::take_line(text); is_line_marker(line)) {
      read_marker(line);
    } else {
      add(line, TokenKind::directive);
    }
  }
  if (!open_brackets_.empty()) throw UnreadableSource("a bracket that is not closed");
}

std::size_t Tokens::slot_of(std::string_view spelling, std::uint64_t hash) const {
  for (std::size_t slot = hash;; ++slot) {
    const Symbol symbol = slots_[slot &= slots_.size() - 1];
    if (symbol == 0 || (hashes_[symbol] == hash && spellings_[symbol] == spelling)) return slot;
  }
}

Symbol Tokens::find(std::string_view spelling) const {
  return slots_[slot_of(spelling, os::hash(spelling).low)];
}

Symbol Tokens::intern(std::string_view spelling, TokenKind kind) {
  if (spellings_.size() * 2 > slots_.size()) {
    slots_.assign(std::bit_ceil(spellings_.size() * 4), 0);
    for (Symbol symbol = 1; symbol < spellings_.size(); ++symbol)
      slots_[slot_of(spellings_[symbol], hashes_[symbol])] = symbol;
  }
  const std::uint64_t hash = os::hash(spelling).low;
  Symbol& symbol = slots_[slot_of(spelling, hash)];
  if (symbol == 0) {
    symbol = static_cast<Symbol>(spellings_.size());
    spellings_.push_back(spelling);
    kinds_.push_back(kind);
    hashes_.push_back(hash);
  }
  return symbol;
}

void Tokens::add(std::string_view spelling, TokenKind kind) {
  const Index at = size();
  const char c = spelling[0];
  Symbol longer = 0;
  Symbol& symbol = spelling.size() == 1 && (c & 0x80) == 0 ? one_character_symbols_[c] : longer;
  if (symbol == 0) symbol = intern(spelling, kind);
  tokens_.push_back({static_cast<Index>(spelling.data() - text_.data()), symbol, at + 1});
  if (c == '(' || c == '[' || c == '{') {
    open_brackets_.push_back(at);
    if (open_brackets_.size() > deepest_nesting)
      throw UnreadableSource("brackets that are nested more than 256 deep");
  } else if (c == ')' || c == ']' || c == '}') {
    const std::string_view opener = c == ')' ? "(" : c == ']' ? "[" : "{";
    if (open_brackets_.empty() || (*this)[open_brackets_.back()] != opener)
      throw UnreadableSource("brackets that do not match");
    tokens_[open_brackets_.back()].next = at + 1;
    open_brackets_.pop_back();
  }
}

// # 12 "name" 1 3
void Tokens::read_marker(std::string_view line) {
  if (regions_.back().first_token != size()) regions_.push_back(regions_.back());
  Region& region = regions_.back();
  region.first_token = size();
  region.offset = static_cast<Index>(line.end() - text_.begin()) + 1;
  std::from_chars(line.begin() + 2, line.end(), region.line);
  if (quoted_name(line).empty()) return;
  region.file = quoted_name(line);
  region.hides_warnings = os::contains(line.substr(line.rfind('"')), "3");
  region.is_system_file =
      system_files_.try_emplace(region.file, region.hides_warnings).first->second;
}

bool Tokens::has(Index begin, Index end, std::string_view spelling) const {
  for (Index at = begin; at < std::min(end, size()); ++at) {
    if ((*this)[at] == spelling) return true;
  }
  return false;
}

const Region& Tokens::region_of(Index at) const {
  return *std::prev(std::ranges::upper_bound(regions_, at, {}, &Region::first_token));
}

// Going on from the last call keeps a walk through the text linear.
Index Tokens::line_of(Index at) const {
  const Region& region = region_of(at);
  const Index offset = tokens_[at].offset;
  if (counted_offset_ <= region.offset || counted_offset_ > offset) {
    counted_offset_ = region.offset;
    counted_line_ = region.line;
  }
  counted_line_ += std::count(text_.begin() + counted_offset_, text_.begin() + offset, '\n');
  counted_offset_ = offset;
  return counted_line_;
}

}  // namespace cuweld::launcher
