// Finding the headers that a file could make the preprocessor look for.
//
// The preprocessor's output shows the files that it read, but not those that it looked for in vain,
// nor those that it skipped for their include guards. So the text is searched too, with no regard
// for comments or conditions: a name too many costs only a stat().
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::launcher {

struct IncludeDirective {
  std::string_view name;
  bool is_quoted = false;
  bool is_next = false;  // Of #include_next or __has_include_next.

  auto operator<=>(const IncludeDirective&) const = default;
};

struct IncludeDirectives {
  std::vector<IncludeDirective> headers;  // They point into the text.
  bool includes_by_macro = false;

  // Anything whose result the headers' contents do not decide, such as __DATE__, #embed, or a
  // __has_include whose operand only the preprocessor can work out. Empty if there is none.
  std::string_view unpredictable;
};

// Without the backslashes that continue lines, which may stand within any word.
std::string with_lines_joined(std::string_view text);

IncludeDirectives find_include_directives(std::string_view text);

}  // namespace cuweld::launcher
