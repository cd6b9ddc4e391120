// The grammar is that of cmake-language(7), with its legacy forms of unquoted argument: -Da="b c"
// and -Da=$(v) are one argument each. CMake turns CRLF into LF before it looks at a file, so here
// CRLF counts as a line end wherever LF does.
#include "listfile/lexer.h"

#include <string>

#include "os/text.h"
#include "os/utf8.h"

namespace cuweld::listfile {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// Each function gives the length of its construct at the start of `rest`, or 0.

std::size_t line_end(std::string_view rest) {
  if (rest.starts_with("\r\n")) return 2;
  return rest.starts_with('\n') ? 1 : 0;
}

std::size_t spaces(std::string_view rest) {
  std::size_t length = 0;
  while (length < rest.size() && std::string_view(" \t\r").find(rest[length]) != npos &&
         line_end(rest.substr(length)) == 0) {
    ++length;
  }
  return length;
}

// A bracket with the equals signs that follow it.
std::size_t bracket_prefix(std::string_view rest) {
  return rest.starts_with('[') ? std::min(rest.find_first_not_of('=', 1), rest.size()) : 0;
}

std::size_t opening_bracket(std::string_view rest) {
  const std::size_t prefix = bracket_prefix(rest);
  return prefix > 0 && rest.substr(prefix).starts_with('[') ? prefix + 1 : 0;
}

std::size_t make_variable(std::string_view rest) {
  if (!rest.starts_with("$(")) return 0;
  std::size_t end = 2;
  while (end < rest.size() && os::is_name_character(rest[end])) ++end;
  return rest.substr(end).starts_with(')') ? end + 1 : 0;
}

std::size_t plain_element(std::string_view rest) {
  if (rest.empty()) return 0;
  if (const std::size_t length = make_variable(rest)) return length;
  if (rest[0] == '\\') return rest.size() > 1 && line_end(rest.substr(1)) == 0 ? 2 : 0;
  return rest[0] != '\0' && std::string_view(" \t\r\n()#\"").find(rest[0]) == npos ? 1 : 0;
}

std::size_t embedded_quote(std::string_view rest) {
  if (!rest.starts_with('"')) return 0;
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != '"') {
    const std::size_t step =
        rest[end] == ' ' || rest[end] == '\t' ? 1 : plain_element(rest.substr(end));
    if (step == 0) return 0;
    end += step;
  }
  return end < rest.size() ? end + 1 : 0;
}

std::size_t element(std::string_view rest) {
  return std::max(plain_element(rest), embedded_quote(rest));
}

std::size_t unquoted(std::string_view rest) {
  const std::size_t prefix = bracket_prefix(rest);
  if (prefix > 0 && element(rest.substr(prefix)) == 0) return 1;
  std::size_t end = 0;
  while (const std::size_t step = element(rest.substr(end))) end += step;
  return end;
}

struct Lexeme {
  TokenKind kind;
  std::size_t length;
};

Lexeme quoted(std::string_view rest) {
  for (std::size_t end = 1; end < rest.size(); ++end) {
    if (rest[end] == '"') return {TokenKind::quoted, end + 1};
    if (rest[end] == '\\') ++end;
  }
  return {TokenKind::malformed, rest.size()};
}

// `start` is where the opening bracket lies.
Lexeme bracketed(std::string_view rest, std::size_t start, TokenKind kind) {
  const std::size_t width = opening_bracket(rest.substr(start));
  const std::size_t closing = rest.find("]" + std::string(width - 2, '=') + "]", start + width);
  if (closing == npos) return {TokenKind::malformed, rest.size()};
  return {kind, closing + width};
}

Lexeme comment(std::string_view rest) {
  if (opening_bracket(rest.substr(1)) > 0) return bracketed(rest, 1, TokenKind::comment);
  const std::size_t end = rest.find('\n');
  if (end == npos) return {TokenKind::comment, rest.size()};
  return {TokenKind::comment, rest[end - 1] == '\r' ? end - 1 : end};
}

Lexeme next(std::string_view rest) {
  if (const std::size_t length = line_end(rest)) return {TokenKind::line_end, length};
  if (const std::size_t length = spaces(rest)) return {TokenKind::space, length};
  if (rest[0] == '(') return {TokenKind::open, 1};
  if (rest[0] == ')') return {TokenKind::close, 1};
  if (rest[0] == '#') return comment(rest);
  if (rest[0] == '"') return quoted(rest);
  if (opening_bracket(rest) > 0) return bracketed(rest, 0, TokenKind::bracketed);
  if (const std::size_t length = unquoted(rest)) return {TokenKind::unquoted, length};
  return {TokenKind::malformed, 1};
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  std::size_t offset = os::byte_order_mark_size(text);
  if (offset > 0) tokens.push_back({TokenKind::byte_order_mark, {0, offset}});
  while (offset < text.size()) {
    const Lexeme lexeme = next(text.substr(offset));
    tokens.push_back({lexeme.kind, {offset, offset + lexeme.length}});
    offset += lexeme.length;
  }
  return tokens;
}

}  // namespace cuweld::listfile
