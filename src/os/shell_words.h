// Splits a command line into words, as a POSIX shell does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::os {

struct ShellLine {
  std::vector<std::string> words;

  // Whether a shell would run exactly these words. It would not if the line has a variable, a
  // wildcard, an operator such as > or &&, a comment, or a quote that is never closed.
  bool is_literal = true;
};

// Splits at white space, and removes quotes and backslashes. Nothing is expanded, and an operator
// is treated as any other text.
ShellLine parse_shell_line(std::string_view line);

inline std::vector<std::string> shell_words(std::string_view line) {
  return parse_shell_line(line).words;
}

}  // namespace cuweld::os
