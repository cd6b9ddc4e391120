#include "diagnose/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "os/text.h"

namespace cuweld::diagnose {
namespace {

using project::Call;

const Call* call_at(const project::Project& project, const buildlog::Message& place) {
  const std::filesystem::path file = project.file_of(place);
  const auto& calls = project.trace().calls();
  const auto found = std::find_if(calls.rbegin(), calls.rend(), [&](const Call& call) {
    return call.line == place.line && call.own() && call.script->path() == file;
  });
  return found == calls.rend() ? nullptr : &*found;
}

// The written arguments [first, second) that hold the values of a set(), list() or string().
std::pair<std::size_t, std::size_t> value_range(const Call& call) {
  const auto& arguments = call.arguments;
  const auto end = std::ranges::find_if(
      arguments, [](const std::string& each) { return each == "CACHE" || each == "PARENT_SCOPE"; });
  const auto last = static_cast<std::size_t>(end - arguments.begin());
  return {std::min<std::size_t>(call.command == "set" ? 1 : 2, last), last};
}

bool assigns(const listfile::Command& command, std::string_view variable) {
  const std::size_t index = os::is_one_of(command.name, {"list", "string"}) ? 1 : 0;
  return os::is_one_of(command.name, {"set", "unset", "option", "list", "string",
                                      "mark_as_advanced", "separate_arguments"}) &&
         command.arguments.size() > index && command.arguments[index].text == variable &&
         (index == 0 ||
          os::is_one_of(command.arguments[0].text,
                        {"APPEND", "PREPEND", "INSERT", "REMOVE_DUPLICATES", "REMOVE_ITEM"}));
}

bool reads(const listfile::File& file, std::string_view variable) {
  if (!os::contains(file.text(), variable)) return false;
  return std::ranges::any_of(file.commands(), [&](const listfile::Command& command) {
    if (command.name == "message" || assigns(command, variable)) return false;
    // A property may share its name with a variable.
    const bool names_properties = command.find("PROPERTIES") || command.find("PROPERTY");
    return std::ranges::any_of(command.arguments, [&](const listfile::Argument& argument) {
      return (argument.text == variable && !names_properties) ||
             os::contains(argument.text, fmt::format("${{{}}}", variable)) ||
             argument.text.starts_with(fmt::format("{}_${{", variable));
    });
  });
}

}  // namespace

const Call* call_of(const project::Project& project, const buildlog::Message& message) {
  const Call* call = call_at(project, message);
  for (auto frame = message.stack.begin(); !call && frame != message.stack.end(); ++frame) {
    call = call_at(project, {.tool = message.tool, .file = frame->file, .line = frame->line});
  }
  return call;
}

project::Mention argument_of(const Call& call, std::size_t index) {
  const listfile::Command* written = call.own() ? call.written() : nullptr;
  if (!written || index >= written->arguments.size()) return project::mention(call);
  const listfile::Argument& argument = written->arguments[index];
  return {&call, &argument, argument.inside, argument.text == call.arguments[index]};
}

std::string_view expansion_of(const project::Mention& mention) {
  if (!mention.argument) return {};
  const auto index = mention.argument - mention.call->written()->arguments.data();
  return mention.call->arguments[static_cast<std::size_t>(index)];
}

std::vector<const Call*> executions(const project::Project& project, const Call& call) {
  std::vector<const Call*> result;
  for (const Call* other : project.trace().calls(call.command)) {
    if (other->script == call.script && other->line == call.line) result.push_back(other);
  }
  return result;
}

bool is_in_function(const Call& call) { return call.scope != call.directory->scope; }

std::vector<const Call*> own_assignments(const project::Project& project,
                                         std::string_view variable) {
  std::vector<const Call*> calls = project.variables().assignments(variable);
  std::erase_if(calls, [](const Call* call) { return !call->own() || !call->written(); });
  return calls;
}

std::vector<project::Word> assigned_words(const Call& call) {
  if (!os::is_one_of(call.command, {"set", "list", "string"})) return {};
  const auto range = value_range(call);
  std::vector<project::Word> words = call.words();
  std::erase_if(words, [&](const project::Word& word) {
    return word.argument < range.first || word.argument >= range.second;
  });
  return words;
}

bool is_read(const project::Project& project, std::string_view variable, bool own_scripts_only) {
  return std::ranges::any_of(project.trace().scripts(), [&](const auto& entry) {
    return (entry.second.own() || !own_scripts_only) && reads(entry.second.syntax(), variable);
  });
}

const Call* found_before(const project::Project& project, std::string_view package,
                         const Call& call) {
  for (const Call* found : project.trace().calls("find_package")) {
    if (found->index < call.index && !found->arguments.empty() && found->arguments[0] == package &&
        found->directory->contains(*call.directory)) {
      return found;
    }
  }
  return nullptr;
}

bool enables_cuda(const Call& call) {
  if (!os::is_one_of(call.command, {"project", "enable_language"})) return false;
  const std::vector<project::Word> words = call.words();
  const std::ptrdiff_t names = call.command == "project" && !words.empty() ? 1 : 0;
  return std::any_of(words.begin() + names, words.end(),
                     [](const project::Word& word) { return word.text == "CUDA"; });
}

bool requires_toolkit(const Call& call) {
  return enables_cuda(call) ||
         (call.command == "find_package" && os::has(call.arguments, "REQUIRED") &&
          os::is_one_of(call.arguments[0], {"CUDA", "CUDAToolkit"}));
}

const listfile::File* listfile_at(const project::Project& project,
                                  const std::filesystem::path& path) {
  for (const auto& [name, script] : project.trace().scripts()) {
    if (script.own() && script.path() == path) return &script.syntax();
  }
  return nullptr;
}

std::string unused_name(const project::Project& project, const std::string& wanted) {
  std::string name = wanted;
  const auto has_it = [&](const auto& entry) {
    return entry.second.own() && project::find_token(entry.second.syntax().text(), name);
  };
  for (int number = 2; std::ranges::any_of(project.trace().scripts(), has_it); ++number) {
    name = fmt::format("{}_{}", wanted, number);
  }
  return name;
}

bool is_cuda_optional(const project::Project& project) {
  if (project.enabled_by(project.trace().directories().front(), "CUDA")) return false;
  return std::ranges::any_of(project.trace().scripts(), [](const auto& entry) {
    return entry.second.own() && std::ranges::any_of(entry.second.syntax().commands(),
                                                     [](const listfile::Command& command) {
                                                       return command.name == "enable_language" &&
                                                              command.find("CUDA");
                                                     });
  });
}

const listfile::Command& outermost(const listfile::File& file, const listfile::Command& command) {
  const listfile::Command* outer = &command;
  while (const listfile::Command* opener = file.opener_of(*outer)) outer = opener;
  return *outer;
}

Edits as_string(const Call& call, std::string_view variable, bool adding) {
  const listfile::Command* written = call.own() ? call.written() : nullptr;
  if (!written || call.arguments.empty()) return {};
  const listfile::File& file = call.script->syntax();
  const auto [first, last] = value_range(call);
  const bool appends = call.command == "list" && call.arguments[0] == "APPEND";
  if ((!appends && call.command != "set") || last != call.arguments.size() || first == last)
    return {};

  const std::string itself = fmt::format("${{{}}}", written->arguments[first - 1].text);
  // Joining the arguments as text is plainer, if no comment, quote or list is among them.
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
  return after(&call, fmt::format("string(REPLACE \";\" \" \" {0} \"${{{0}}}\")", variable));
}

}  // namespace cuweld::diagnose
