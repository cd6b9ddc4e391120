// Implements remove_flag(). A flag may be nested in a comma-separated list, a string, a generator
// expression and a command. Each of those is removed too if nothing else is left in it.
#include <algorithm>

#include "diagnose/edits/flags.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose {
namespace {

using listfile::Argument;
using listfile::Span;

constexpr std::string_view separators = " \t\r\n;";

bool takes_flag_list(std::string_view option) {
  return option == "-Wl" || (nvcc::takes_next_word(option) && forwards_flags(option));
}

bool is_separator(char c) { return separators.find(c) != std::string_view::npos; }

// Widens a span of `text` to the whole word around it.
Span word_around(std::string_view text, Span span) {
  const auto starts_word_list = [&](std::size_t at) {
    return text[at] == ':' &&
           (text.substr(0, at).ends_with('>') || text.substr(0, at).ends_with("SHELL") ||
            text.substr(0, at).ends_with("_LINK"));
  };
  while (span.begin > 0 && !is_separator(text[span.begin - 1]) &&
         !starts_word_list(span.begin - 1)) {
    --span.begin;
  }
  while (span.end < text.size() && !is_separator(text[span.end]) && text[span.end] != '>') {
    ++span.end;
  }
  return span;
}

std::string_view text_of(std::string_view text, Span span) {
  return text.substr(span.begin, span.size());
}

Span word_before(std::string_view text, std::size_t end) {
  while (end > 0 && is_separator(text[end - 1])) --end;
  return end == 0 ? Span{} : word_around(text, {end, end});
}

// The span of a flag in a list such as "-Xcompiler=-a,-b", with one comma. Empty if it is the only
// flag there.
Span item_of_comma_list(std::string_view text, Span word, Span flag) {
  while (flag.end < word.end && text[flag.end] != ',') ++flag.end;
  if (flag.end < word.end) return {flag.begin, flag.end + 1};
  const bool follows_item = flag.begin > word.begin && text[flag.begin - 1] == ',' &&
                            !takes_flag_list(text_of(text, {word.begin, flag.begin - 1}));
  return follows_item ? Span{flag.begin - 1, flag.end} : Span{};
}

// Whether the rest of an argument expands to nothing, as "", "SHELL:" and "$<$<CONFIG:Debug>:>" do.
bool is_effectively_empty(std::string rest) {
  std::erase_if(rest, is_separator);
  rest = os::replace_all(rest, "SHELL:", "");
  if (!rest.starts_with("$<")) return rest.empty();
  const std::size_t last = rest.find_last_not_of('>');
  return rest[last] == ':' && std::ranges::count(rest, '<') == std::ranges::count(rest, '>');
}

// Whether a command would have no effect without the arguments from `first` to `last`.
bool is_pointless_without(const listfile::Command& command, const Argument* first,
                          const Argument* last) {
  const std::vector<Argument>& all = command.arguments;
  const std::string& name = command.name;
  if (name.starts_with("set_") && name.ends_with("_properties")) {
    return first[-1].text == "PROPERTIES" && last == &all.back();
  }
  if (name == "set_property")
    return first - all.data() >= 2 && first[-2].text == "PROPERTY" && last == &all.back();
  std::size_t leading = 0;
  if (name == "set" || name.starts_with("target_")) {
    leading = 1;
  } else if (os::is_one_of(name, {"list", "string"})) {
    leading = os::is_one_of(all.front().text, {"APPEND", "PREPEND"}) ? 2 : 0;
    if (leading == 0) return false;
  } else if (!os::is_one_of(name, {"add_compile_options", "add_definitions", "add_link_options",
                                   "add_compile_definitions", "link_libraries", "link_directories",
                                   "include_directories"})) {
    return false;
  }
  return std::all_of(
      all.begin() + static_cast<std::ptrdiff_t>(leading), all.end(), [&](const Argument& other) {
        return (&other >= first && &other <= last) || other.text == "${" + all.front().text + "}" ||
               os::is_one_of(other.text, {"PUBLIC", "PRIVATE", "INTERFACE"});
      });
}

Edits remove_arguments(const Mention& mention, const Argument* first) {
  const listfile::File& file = mention.file();
  const listfile::Command& command = *mention.call->written();
  const Argument* last = mention.argument;
  const bool is_pair = command.name.starts_with("set_") && command.name.ends_with("_properties");
  if (is_pair && first - command.arguments.data() < 2) return {};
  if (is_pair) --first;
  if (is_pointless_without(command, first, last)) return {listfile::remove(file, command)};
  const bool needs_value =
      first == last && command.find("CACHE") == last + 1 && first == &command.arguments[1];
  if (needs_value) return {listfile::replace(file, *last, "\"\"")};
  Argument all = *first;
  all.span.end = last->span.end;
  return {listfile::remove(file, all)};
}

}  // namespace

Edits remove_flag(const Mention& mention) {
  if (!mention.literal) return {};
  const Argument& argument = *mention.argument;
  const listfile::Command& command = *mention.call->written();
  const std::string_view text = argument.text;
  const std::size_t base = argument.inside.begin;
  const auto cut = [&](Span span) -> Edits {
    return {{mention.file().path(), {base + span.begin, base + span.end}, ""}};
  };

  const Span flag{mention.span.begin - base, mention.span.end - base};
  Span word = word_around(text, flag);
  const Span previous = word_before(text, word.begin);
  const Argument* previous_argument =
      previous.size() == 0 && &argument != command.arguments.data() ? &argument - 1 : nullptr;
  const std::string_view introducer =
      previous_argument ? previous_argument->text : text_of(text, previous);
  const std::string_view option =
      text_of(text, word).substr(0, text_of(text, word).find_first_of("=,"));
  if (takes_flag_list(option) || takes_flag_list(introducer)) {
    if (const Span item = item_of_comma_list(text, word, flag); item.size() > 0) return cut(item);
  }
  const bool is_introduced = introducer == "-Wl" || nvcc::takes_next_word(introducer);
  if (is_introduced && !previous_argument) word.begin = previous.begin;

  const std::string rest = std::string(text).erase(word.begin, word.size());
  if (is_effectively_empty(rest)) {
    return remove_arguments(mention,
                            is_introduced && previous_argument ? previous_argument : &argument);
  }
  if (command.name == "set" && command.arguments.size() == 2 &&
      is_effectively_empty(
          os::replace_all(rest, "${" + command.arguments.front().text + "}", ""))) {
    return {listfile::remove(mention.file(), command)};
  }
  if (word.begin > 0 && is_separator(text[word.begin - 1])) {
    --word.begin;
  } else if (word.end < text.size() && is_separator(text[word.end])) {
    ++word.end;
  }
  Edits edits = cut(word);
  // An option in the previous argument takes only the first word of an unquoted argument as its
  // value, so it goes with that word. It takes the whole of a quoted argument, so it stays.
  if (is_introduced && previous_argument && argument.kind == listfile::TokenKind::unquoted) {
    edits.push_back(listfile::remove(mention.file(), *previous_argument));
  }
  return edits;
}

}  // namespace cuweld::diagnose
