#include "launcher/keys/include_directives.h"

#include <optional>
#include <string>

#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

void skip_blanks(std::string_view& text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\f\v"), text.size()));
    if (!text.starts_with("/*")) return;
    constexpr std::size_t longest_comment = 4096;
    const std::size_t end = text.substr(0, longest_comment).find("*/", 2);
    if (end == nowhere) return;
    text.remove_prefix(end + 2);
  }
}

std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, os::is_name_character));
  text.remove_prefix(word.size());
  skip_blanks(text);
  return word;
}

std::optional<IncludeDirective> header_at(std::string_view text, bool is_next) {
  constexpr std::size_t longest_path = 4096;
  if (!text.starts_with('"') && !text.starts_with('<')) return std::nullopt;
  const bool is_quoted = text[0] == '"';
  const std::size_t end = text.substr(0, longest_path).find_first_of(is_quoted ? "\"\n" : ">\n", 1);
  if (end == nowhere || text[end] == '\n') return std::nullopt;
  return IncludeDirective{text.substr(1, end - 1), is_quoted, is_next};
}

// Back to the start of its line, and of those that it continues.
std::string_view line_before(std::string_view text, std::size_t end) {
  std::size_t begin = end;
  for (; begin > 0; --begin) {
    const std::string_view before = text.substr(0, begin);
    if (before.ends_with('\n') && !before.ends_with("\\\n") && !before.ends_with("\\\r\n")) break;
  }
  return text.substr(begin, end - begin);
}

void read_directives(std::string_view text, std::string_view hash, IncludeDirectives& directives) {
  for (std::size_t at = 0; (at = text.find(hash, at)) != nowhere;) {
    std::string_view rest = text.substr(at += hash.size());
    const std::string_view directive = take_word(rest);
    if (directive == "embed") directives.unpredictable = "#embed";
    if (!os::is_one_of(directive, {"include", "include_next", "import"})) continue;
    if (const auto header = header_at(rest, directive == "include_next")) {
      directives.headers.push_back(*header);
    } else {
      directives.includes_by_macro = true;
    }
  }
}

// Libraries wrap __has_include in a macro. If the macro's name says so, it is treated like the
// real one.
bool is_wrapper(std::string_view macro) {
  return os::contains(macro, "has_include") || os::contains(macro, "HAS_INCLUDE");
}

enum class Context { none, condition, macro, wrapper };

Context context_of(std::string_view text, std::size_t at) {
  const std::string_view line = os::trim(line_before(text, at));
  if (!line.starts_with('#') || os::contains(line, "//")) return Context::none;
  std::string_view rest = text.substr(static_cast<std::size_t>(line.begin() - text.begin()) + 1);
  if (take_word(rest) != "define") return Context::condition;
  return is_wrapper(take_word(rest)) && rest.starts_with('(') ? Context::wrapper : Context::macro;
}

void read_has_include(std::string_view text, std::string_view spelling,
                      IncludeDirectives& directives) {
  constexpr std::string_view in_macro = "a __has_include that depends on a macro";
  for (std::size_t at = 0; (at = os::find(text, spelling, at)) != nowhere; at += spelling.size()) {
    std::string_view rest = text.substr(at);
    const bool is_next = take_word(rest).size() > spelling.size();
    const bool is_call = rest.starts_with('(');
    if (is_call) rest.remove_prefix(1);
    skip_blanks(rest);
    const Context context = context_of(text, at);
    if (const auto header = is_call ? header_at(rest, is_next) : std::nullopt) {
      directives.headers.push_back(*header);
      // A quoted name is looked for beside the file that uses the macro.
      if (header->is_quoted && context > Context::condition) directives.unpredictable = in_macro;
    } else if (!rest.starts_with(')')) {
      if (context == Context::macro || (context == Context::condition && is_call))
        directives.unpredictable = in_macro;
    }
  }
}

}  // namespace

std::string with_lines_joined(std::string_view text) {
  std::string joined;
  for (std::size_t at = 0; (at = text.find('\\', at)) != nowhere;) {
    const std::size_t next = text.find_first_not_of(" \t\r", ++at);
    if (next == nowhere || text[next] != '\n') continue;
    joined += text.substr(0, std::exchange(at, 0) - 1);
    text.remove_prefix(next + 1);
  }
  return joined.append(text);
}

IncludeDirectives find_include_directives(std::string_view text) {
  IncludeDirectives directives;
  for (const char* hash : {"#", "%:"}) read_directives(text, hash, directives);
  read_has_include(text, "has_include", directives);
  read_has_include(text, "HAS_INCLUDE", directives);
  for (const std::string_view word : {"__DATE__", "__TIME__", "__TIMESTAMP__", "__has_embed(",
                                      "__has_embed (", "GCC dependency"}) {
    if (os::find(text, word) != nowhere) directives.unpredictable = word;
  }
  return directives;
}

}  // namespace cuweld::launcher
