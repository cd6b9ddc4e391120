#include "buildlog/pattern.h"

#include <algorithm>
#include <charconv>

namespace cuweld::buildlog {

std::optional<Captures> match(std::string_view pattern, std::string_view text) {
  constexpr std::string_view hole = "{}";
  const auto next_literal = [&] {
    const std::string_view literal = pattern.substr(0, pattern.find(hole));
    pattern.remove_prefix(literal.size());
    return literal;
  };

  const std::string_view start = next_literal();
  if (!text.starts_with(start)) return std::nullopt;
  text.remove_prefix(start.size());
  Captures captures;
  while (!pattern.empty()) {
    pattern.remove_prefix(hole.size());
    const std::string_view literal = next_literal();
    if (pattern.empty() && !text.ends_with(literal)) return std::nullopt;
    const std::size_t found = pattern.empty() ? text.size() - literal.size() : text.find(literal);
    if (found == std::string_view::npos) return std::nullopt;
    captures.push_back(text.substr(0, found));
    text.remove_prefix(found + literal.size());
  }
  return text.empty() ? std::optional(captures) : std::nullopt;
}

int number(std::string_view text) {
  int value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ptr == text.data() + text.size() ? std::max(value, 0) : 0;
}

}  // namespace cuweld::buildlog
