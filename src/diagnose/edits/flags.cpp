#include "diagnose/edits/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "diagnose/edits/calls.h"
#include "diagnose/queries/cmake_calls.h"

namespace cuweld::diagnose {
namespace {

bool is_balanced(std::string_view text) {
  return std::ranges::count(text, '<') == std::ranges::count(text, '>');
}

std::string wrapped(std::string_view condition, std::string_view flags) {
  return fmt::format("$<{}:{}>", condition, flags);
}

// Whether the arguments [first, last] of a line hold only flags that may be wrapped, in every
// execution of that line.
bool holds_only(const Project& project, const Call& call, std::size_t first, std::size_t last,
                const FlagPredicate& may_wrap) {
  return std::ranges::all_of(executions(project, call), [&](const Call* run) {
    const std::string text = join(std::span(run->arguments).subspan(first, last - first + 1), ";");
    return is_balanced(text) && std::ranges::all_of(flags_of(arguments_in(text)), may_wrap);
  });
}

// The indices of the arguments of a call through which the flags pass. Empty if one of the flags
// does not pass through this call.
std::set<std::size_t> argument_indices(const MisroutedFlags& group, const Call& call) {
  std::set<std::size_t> indices;
  for (const OriginChain& origin : all_origins(group)) {
    const auto step = std::ranges::find(origin, &call, &Mention::call);
    if (step == origin.end() || !step->argument) return {};
    indices.insert(static_cast<std::size_t>(step->argument - call.written()->arguments.data()));
  }
  return indices;
}

// Wraps the arguments [first, last]. Adjacent ones on the same line share a generator expression.
Edits wrap_range(const Call& call, std::size_t first, std::size_t last,
                 std::string_view condition) {
  const listfile::File& file = call.script->syntax();
  const std::vector<listfile::Argument>& arguments = call.written()->arguments;
  Edits edits;
  for (std::size_t begin = first, end = first; begin <= last; begin = end) {
    std::vector<std::string_view> texts;
    do {
      const listfile::Argument& argument = arguments[end++];
      if (argument.kind == listfile::TokenKind::bracketed ||
          (argument.kind == listfile::TokenKind::unquoted && os::contains(argument.text, "\""))) {
        return {};
      }
      texts.push_back(argument.text);
    } while (end <= last &&
             os::split(file.text({arguments[end - 1].span.end, arguments[end].span.begin}), " \t")
                 .empty());
    edits.push_back({file.path(),
                     {arguments[begin].span.begin, arguments[end - 1].span.end},
                     '"' + wrapped(condition, join(texts, ";")) + '"'});
  }
  return edits;
}

Edits wrap_arguments(const Project& project, const MisroutedFlags& group, const Call& call,
                     std::string_view condition, const FlagPredicate& may_wrap) {
  const std::set<std::size_t> indices = argument_indices(group, call);
  std::vector<Edits> parts;
  for (const std::size_t first : indices) {
    if (first > 0 && indices.contains(first - 1)) continue;
    std::size_t last = first;
    while (indices.contains(last + 1)) ++last;
    if (!holds_only(project, call, first, last, may_wrap)) return {};
    parts.push_back(wrap_range(call, first, last, condition));
  }
  return combine(parts);
}

// Wraps each flag where it is written. This is for flags that share an argument with others, which
// must stay as they are.
Edits wrap_literals(const MisroutedFlags& group, std::string_view condition) {
  std::vector<Edits> parts;
  for (const OriginChain& origin : all_origins(group)) {
    const Mention& written = origin.front();
    parts.push_back(replace(written, wrapped(condition, written.file().text(written.span))));
  }
  return combine(parts);
}

// Whether the flags are applied as compile options, in which CMake evaluates generator expressions.
bool are_compile_options(const MisroutedFlags& group) {
  const Call& user = applying_call(group);
  const bool of_sources = user.command == "set_source_files_properties" ||
                          (user.command == "set_property" && user.arguments[0] == "SOURCE");
  return of_sources ||
         os::is_one_of(user.command, {"add_compile_options", "target_compile_options"}) ||
         os::has(user.arguments, "COMPILE_OPTIONS") ||
         os::has(user.arguments, "INTERFACE_COMPILE_OPTIONS");
}

Edits move_to_options(const MisroutedFlags& group, std::string_view condition) {
  const Call& user = applying_call(group);
  const listfile::Command* written = user.written();
  if (!written) return {};

  std::vector<std::string> options;
  for (const Flag& flag : distinct_flags(group)) {
    options.push_back(flag.value.empty() ? flag.option : "SHELL:" + flag.text());
  }
  const std::string argument = '"' + wrapped(condition, join(options, ";")) + '"';
  const std::size_t target = user.command == "set_property" ? 1 : 0;
  Edits added;
  if (user.command == "add_definitions") {
    added = insert_after(&user, fmt::format("add_compile_options({})", argument));
  } else if (os::has(user.arguments, "COMPILE_FLAGS") &&
             os::is_one_of(user.arguments[target + 1],
                           {"PROPERTIES", "PROPERTY", "APPEND", "APPEND_STRING"})) {
    added = insert_after(&user, fmt::format("target_compile_options({} PRIVATE {})",
                                            written->arguments[target].text, argument));
  }
  return combine({remove_flags(group), added});
}

}  // namespace

Edits wrap_flags(const Project& project, const MisroutedFlags& group, std::string_view condition,
                 const FlagPredicate& may_wrap) {
  const OriginChain& origin = group.front().origin;
  // If the flags are already restricted to the wrong language, that test is replaced. A second test
  // around it would let nothing through.
  for (const Mention& step : origin) {
    const std::size_t test =
        step.argument ? step.argument->text.find("$<COMPILE_LANGUAGE:") : std::string::npos;
    if (test == std::string::npos) continue;
    const std::size_t end = step.argument->text.find('>', test) + 1;
    const std::size_t base = step.argument->inside.begin;
    const bool covers_all =
        end > 0 && !os::contains(step.argument->text, "NOT:") &&
        !os::contains(step.argument->text, "$<IF:") &&
        std::ranges::all_of(flags_of(arguments_in(expansion_of(step))), may_wrap);
    if (covers_all)
      return {{step.file().path(), {base + test, base + end}, std::string(condition)}};
  }
  for (auto step = origin.rbegin(); step != origin.rend(); ++step) {
    if (!step->call->written() || step->call->command == "string") continue;
    Edits edits = wrap_arguments(project, group, *step->call, condition, may_wrap);
    if (!edits.empty()) return edits;
  }
  return wrap_literals(group, condition);
}

Edits restrict_compile_flags(const Project& project, const MisroutedFlags& group,
                             std::string_view condition, const FlagPredicate& may_wrap) {
  return are_compile_options(group) ? wrap_flags(project, group, condition, may_wrap)
                                    : move_to_options(group, condition);
}

Edits remove_flags(const MisroutedFlags& group) {
  for (const MisroutedFlag& each : group) {
    if (!each.flag.value.empty() && each.value_origin.empty()) return {};
  }
  std::vector<Edits> parts;
  for (const OriginChain& origin : all_origins(group)) parts.push_back(remove_flag(origin.front()));
  return combine(parts);
}

Edits as_string(const Call& call, std::string_view variable, bool adding) {
  const listfile::Command* written = own_command(call);
  if (!written || call.arguments.empty()) return {};
  const listfile::File& file = call.script->syntax();
  const auto [first, last] = value_range(call);
  const bool appends = call.command == "list" && call.arguments[0] == "APPEND";
  if ((!appends && call.command != "set") || last != call.arguments.size() || first == last)
    return {};

  const std::string itself = fmt::format("${{{}}}", written->arguments[first - 1].text);
  // The arguments are simply joined into one string, unless a comment, a quote or a list is among
  // them.
  bool plain = !os::contains(file.text(written->span), "#");
  adding = adding || appends;
  std::vector<std::string> flags;
  for (std::size_t index = first; index < last; ++index) {
    const listfile::Argument& argument = written->arguments[index];
    plain = plain && argument.kind != listfile::TokenKind::bracketed &&
            argument.text.find_first_of("\"\\") == std::string::npos &&
            (argument.text == itself || std::ranges::count(call.arguments[index], ';') ==
                                            std::ranges::count(argument.text, ';'));
    for (const std::string& flag : os::split(argument.text, "; \t\r\n")) {
      if (flag != itself) flags.push_back(flag);
      adding = adding || flag == itself;
    }
  }
  if (plain) {
    const std::string code =
        adding ? fmt::format("string(APPEND {} \" {}\")", variable, fmt::join(flags, " "))
               : fmt::format("set({} \"{}\")", variable, fmt::join(flags, " "));
    return {listfile::replace(file, *written, code)};
  }
  if (variable != call.arguments[first - 1]) return {};
  return insert_after(&call, fmt::format("string(REPLACE \";\" \" \" {0} \"${{{0}}}\")", variable));
}

}  // namespace cuweld::diagnose
