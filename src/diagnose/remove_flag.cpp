// Takes one flag out of whatever holds it: a comma list, a string, a generator expression, a
// command. Each of these goes too, once nothing is left in it.
#include <algorithm>

#include "diagnose/mend.h"
#include "os/text.h"

namespace cuweld::diagnose {
namespace {

using listfile::Argument;
using listfile::Span;
using os::is_one_of;

constexpr std::string_view separators = " \t\r\n;";

bool hands_on(std::string_view option) {
  return is_one_of(option, {"-Xcompiler", "--compiler-options", "-Xlinker", "--linker-options",
                            "-Xptxas", "--ptxas-options", "-Xnvlink", "-Wl"});
}

bool introduces_a_value(std::string_view option) {
  return hands_on(option) ||
         is_one_of(option, {"-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code",
                            "--gpu-code", "-rdc", "--relocatable-device-code", "-std", "--std",
                            "-ccbin", "--compiler-bindir"});
}

bool is_separator(char c) { return separators.find(c) != std::string_view::npos; }

// Widens a span of `text` to the whole word around it.
Span word_around(std::string_view text, Span span) {
  const auto opens_words = [&](std::size_t at) {
    return text[at] == ':' &&
           (text.substr(0, at).ends_with('>') || text.substr(0, at).ends_with("SHELL") ||
            text.substr(0, at).ends_with("_LINK"));
  };
  while (span.begin > 0 && !is_separator(text[span.begin - 1]) && !opens_words(span.begin - 1)) {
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

// The flag as one of several in "-Xcompiler=-a,-b", with a comma. Empty if it is alone there.
Span item_of_comma_list(std::string_view text, Span word, Span flag) {
  while (flag.end < word.end && text[flag.end] != ',') ++flag.end;
  if (flag.end < word.end) return {flag.begin, flag.end + 1};
  const bool follows_item = flag.begin > word.begin && text[flag.begin - 1] == ',' &&
                            !hands_on(text_of(text, {word.begin, flag.begin - 1}));
  return follows_item ? Span{flag.begin - 1, flag.end} : Span{};
}

// Whether what is left of an argument gives nothing: "", "SHELL:" or "$<$<CONFIG:Debug>:>".
bool is_spent(std::string rest) {
  std::erase_if(rest, is_separator);
  rest = os::replace_all(rest, "SHELL:", "");
  if (!rest.starts_with("$<")) return rest.empty();
  const std::size_t last = rest.find_last_not_of('>');
  return rest[last] == ':' && std::ranges::count(rest, '<') == std::ranges::count(rest, '>');
}

// Whether a command has nothing to do without the arguments from `first` to `last`.
bool is_left_idle(const listfile::Command& command, const Argument* first, const Argument* last) {
  const std::vector<Argument>& all = command.arguments;
  const std::string& name = command.name;
  if (name.starts_with("set_") && name.ends_with("_properties")) {
    return first[-1].text == "PROPERTIES" && last == &all.back();
  }
  if (name == "set_property")
    return first - all.data() >= 2 && first[-2].text == "PROPERTY" && last == &all.back();
  std::size_t subjects = 0;
  if (name == "set" || name.starts_with("target_")) {
    subjects = 1;
  } else if (is_one_of(name, {"list", "string"})) {
    subjects = is_one_of(all.front().text, {"APPEND", "PREPEND"}) ? 2 : 0;
    if (subjects == 0) return false;
  } else if (!is_one_of(name, {"add_compile_options", "add_definitions", "add_link_options",
                               "add_compile_definitions", "link_libraries", "link_directories",
                               "include_directories"})) {
    return false;
  }
  return std::all_of(
      all.begin() + static_cast<std::ptrdiff_t>(subjects), all.end(), [&](const Argument& other) {
        return (&other >= first && &other <= last) || other.text == "${" + all.front().text + "}" ||
               is_one_of(other.text, {"PUBLIC", "PRIVATE", "INTERFACE"});
      });
}

Edits remove_arguments(const project::Mention& mention, const Argument* first) {
  const listfile::File& file = mention.file();
  const listfile::Command& command = *mention.call->written();
  const Argument* last = mention.argument;
  const bool is_pair = command.name.starts_with("set_") && command.name.ends_with("_properties");
  if (is_pair && first - command.arguments.data() < 2) return {};
  if (is_pair) --first;
  if (is_left_idle(command, first, last)) return {listfile::remove(file, command)};
  const bool needs_value =
      first == last && command.find("CACHE") == last + 1 && first == &command.arguments[1];
  if (needs_value) return {listfile::replace(file, *last, "\"\"")};
  Argument all = *first;
  all.span.end = last->span.end;
  return {listfile::remove(file, all)};
}

}  // namespace

Edits remove_flag(const project::Mention& mention) {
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
  const Argument* neighbour =
      previous.size() == 0 && &argument != command.arguments.data() ? &argument - 1 : nullptr;
  const std::string_view introducer = neighbour ? neighbour->text : text_of(text, previous);
  const std::string_view option =
      text_of(text, word).substr(0, text_of(text, word).find_first_of("=,"));
  if (hands_on(option) || hands_on(introducer)) {
    if (const Span item = item_of_comma_list(text, word, flag); item.size() > 0) return cut(item);
  }
  const bool is_introduced = introduces_a_value(introducer);
  if (is_introduced && !neighbour) word.begin = previous.begin;

  const std::string rest = std::string(text).erase(word.begin, word.size());
  if (is_spent(rest)) {
    return remove_arguments(mention, is_introduced && neighbour ? neighbour : &argument);
  }
  if (command.name == "set" && command.arguments.size() == 2 &&
      is_spent(os::replace_all(rest, "${" + command.arguments.front().text + "}", ""))) {
    return {listfile::remove(mention.file(), command)};
  }
  if (word.begin > 0 && is_separator(text[word.begin - 1])) {
    --word.begin;
  } else if (word.end < text.size() && is_separator(text[word.end])) {
    ++word.end;
  }
  Edits edits = cut(word);
  // An unquoted neighbour introduces only the first word of an argument, and a quoted one all.
  if (is_introduced && neighbour && argument.kind == listfile::TokenKind::unquoted) {
    edits.push_back(listfile::remove(mention.file(), *neighbour));
  }
  return edits;
}

}  // namespace cuweld::diagnose
