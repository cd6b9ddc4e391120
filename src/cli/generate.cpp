#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "diagnose/rule.h"
#include "os/text.h"
#include "usage/usage.h"

namespace cuweld::cli {
namespace {

// A placeholder such as DIR decides what the shells complete. CLI11 writes choices as TEXT:{a,b}.
usage::Value value_of(const CLI::Option& option) {
  usage::Value value;
  if (option.get_expected_max() == 0) return value;
  const std::string type = option.get_type_name();
  if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
    value.choices = os::split(type.substr(brace), "{,}");
    value.placeholder = fmt::format("{}", fmt::join(value.choices, "|"));
    return value;
  }
  value.placeholder = option.get_positional() ? option.get_name(true) : type;
  for (const std::string& word : os::split(value.placeholder, "|")) {
    if (word == "DIR") value.paths = usage::Paths::directories;
    if (os::is_one_of(word, {"FILE", "LOG", "ARGS", "COMMAND"})) value.paths = usage::Paths::files;
    if (word != "RULE") continue;
    for (const diagnose::Rule* rule : diagnose::all_rules()) value.choices.emplace_back(rule->name);
  }
  return value;
}

usage::Command usage_of(const CLI::App& command) {
  usage::Command described{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    std::string description = option->get_description();
    if (!option->get_default_str().empty()) {
      description += fmt::format(" (default: {})", option->get_default_str());
    }
    if (option->get_positional()) {
      described.operands.push_back({description, value_of(*option), option->get_required(),
                                    option->get_items_expected_max() > 1});
    } else {
      described.options.push_back({option->get_name(), description, value_of(*option)});
    }
  }
  return described;
}

ExitStatus generate(const CLI::App& top, std::string_view kind) {
  usage::Program program{CUWELD_VERSION, usage_of(top)};
  for (const CLI::App* command : top.get_subcommands({})) {
    program.commands.push_back(usage_of(*command));
  }
  if (kind == "bash") fmt::print("{}", usage::bash_completions(program));
  if (kind == "fish") fmt::print("{}", usage::fish_completions(program));
  if (kind == "zsh") fmt::print("{}", usage::zsh_completions(program));
  if (kind == "man") fmt::print("{}", usage::man_page(program));
  return ExitStatus::success;
}

}  // namespace

Action declare_generate(CLI::App& command) {
  auto kind = std::make_shared<std::string>();
  command.add_option("kind", *kind, "A shell, or `man`")
      ->required()
      ->check(CLI::IsMember({"bash", "fish", "zsh", "man"}));
  return [kind, &command] { return generate(*command.get_parent(), *kind); };
}

}  // namespace cuweld::cli
