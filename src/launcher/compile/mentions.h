// The headers that a source file could make the preprocessor look for.
//
// The preprocessor's output shows the files that it read, but not those that it sought in vain, nor
// those that it passed over for their include guards. A file that appears in such a place changes
// the compile. So the text is searched too, with no regard for comments or conditions: a name too
// many costs only a look.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::launcher {

struct Mention {
  std::string_view name;
  bool is_quoted = false;
  bool is_next = false;  // Of #include_next or __has_include_next.

  auto operator<=>(const Mention&) const = default;
};

struct Mentions {
  std::vector<Mention> headers;  // They point into the text.
  bool includes_by_macro = false;

  // It reads the clock, embeds a file, or asks about a header that only the preprocessor can name.
  bool is_unpredictable = false;
};

// Without the backslashes that continue lines, which may stand within any word.
std::string with_lines_joined(std::string_view text);

Mentions find_mentions(std::string_view text);

}  // namespace cuweld::launcher
