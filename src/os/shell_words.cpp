#include "os/shell_words.h"

#include <utility>

namespace cuweld::os {
namespace {

bool is_among(char c, std::string_view characters) {
  return characters.find(c) != std::string_view::npos;
}

bool is_special_to_shell(char c, char quote, bool starts_word) {
  if (quote != 0) return quote == '"' && is_among(c, "$`");
  return is_among(c, "\\$`*?[{;&|<>()") || (starts_word && is_among(c, "~#"));
}

}  // namespace

ShellLine parse_shell_line(std::string_view line) {
  ShellLine parsed;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && is_among(c, " \t\r\n")) {
      parsed.is_literal &= is_among(c, " \t");
      in_word = false;
      continue;
    }
    const bool starts_word = !std::exchange(in_word, true);
    if (starts_word) parsed.words.emplace_back();
    const bool escapes = c == '\\' && i + 1 < line.size() && quote != '\'' &&
                         (quote == 0 || is_among(line[i + 1], "\"\\$`\n"));
    if (escapes) {
      parsed.is_literal &= line[++i] != '\n';
      parsed.words.back() += line[i];
    } else if (quote == 0 ? is_among(c, "\"'") : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      parsed.is_literal &= !is_special_to_shell(c, quote, starts_word);
      parsed.words.back() += c;
    }
  }
  parsed.is_literal &= quote == 0;
  return parsed;
}

}  // namespace cuweld::os
