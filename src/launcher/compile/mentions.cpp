#include "launcher/compile/mentions.h"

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

std::optional<Mention> header_at(std::string_view text, bool is_next) {
  constexpr std::size_t longest_path = 4096;
  if (!text.starts_with('"') && !text.starts_with('<')) return std::nullopt;
  const bool is_quoted = text[0] == '"';
  const std::size_t end = text.substr(0, longest_path).find_first_of(is_quoted ? "\"\n" : ">\n", 1);
  if (end == nowhere || text[end] == '\n') return std::nullopt;
  return Mention{text.substr(1, end - 1), is_quoted, is_next};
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

void read_directives(std::string_view text, std::string_view hash, Mentions& mentions) {
  for (std::size_t at = 0; (at = text.find(hash, at)) != nowhere;) {
    std::string_view rest = text.substr(at += hash.size());
    const std::string_view directive = take_word(rest);
    mentions.is_unpredictable |= directive == "embed";
    if (!os::is_one_of(directive, {"include", "include_next", "import"})) continue;
    if (const auto header = header_at(rest, directive == "include_next")) {
      mentions.headers.push_back(*header);
    } else {
      mentions.includes_by_macro = true;
    }
  }
}

// Libraries wrap __has_include in a macro. If its name says so, its uses are found like the real
// one's.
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

void read_questions(std::string_view text, std::string_view spelling, Mentions& mentions) {
  for (std::size_t at = 0; (at = os::find(text, spelling, at)) != nowhere; at += spelling.size()) {
    std::string_view rest = text.substr(at);
    const bool is_next = take_word(rest).size() > spelling.size();
    const bool is_call = rest.starts_with('(');
    if (is_call) rest.remove_prefix(1);
    skip_blanks(rest);
    const Context context = context_of(text, at);
    if (const auto header = is_call ? header_at(rest, is_next) : std::nullopt) {
      mentions.headers.push_back(*header);
      // A quoted name is sought beside the file that uses the macro.
      mentions.is_unpredictable |= header->is_quoted && context > Context::condition;
    } else if (!rest.starts_with(')')) {
      mentions.is_unpredictable |=
          context == Context::macro || (context == Context::condition && is_call);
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

Mentions find_mentions(std::string_view text) {
  Mentions mentions;
  for (const char* hash : {"#", "%:"}) read_directives(text, hash, mentions);
  read_questions(text, "has_include", mentions);
  read_questions(text, "HAS_INCLUDE", mentions);
  for (const std::string_view word : {"__DATE__", "__TIME__", "__TIMESTAMP__", "__has_embed(",
                                      "__has_embed (", "GCC dependency"}) {
    mentions.is_unpredictable |= os::find(text, word) != nowhere;
  }
  return mentions;
}

}  // namespace cuweld::launcher
