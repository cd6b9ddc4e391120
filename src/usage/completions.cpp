// Completion scripts for bash, fish and zsh.

#include <fmt/format.h>

#include "os/text.h"
#include "usage/usage.h"

namespace cuweld::usage {
namespace {

constexpr std::string_view bash_script =
    R"bash(# Completions for cuweld, from `cuweld generate bash`.
_cuweld() {{
  local word=$2 previous=$3 command='' options='' words='' paths=''
  ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}}
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case "$command $previous" in
{}  esac
  [[ $word != -* ]] || words=$options
  [[ -z $paths ]] || compopt -o "$paths"
  # shellcheck disable=SC2207 # The words hold no space, and macOS's bash has no mapfile.
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -F _cuweld cuweld
)bash";

std::string bash_candidates(const Value& value) {
  std::string words = fmt::format("words='{}'", fmt::join(value.choices, " "));
  if (value.paths == Paths::none) return words;
  return words + (value.paths == Paths::files ? " paths=default" : " paths=dirnames");
}

std::string bash_cases(std::string_view name, const Command& command, const Value& operand) {
  std::string cases;
  std::vector<std::string> options;
  for (const Option& option : command.options) {
    options.push_back(option.name);
    if (option.value.placeholder.empty()) continue;
    cases += fmt::format("    '{} {}') {} ;;\n", name, option.name, bash_candidates(option.value));
  }
  return cases + fmt::format("    '{} '*) options='{}' {} ;;\n", name, fmt::join(options, " "),
                             bash_candidates(operand));
}

constexpr std::string_view fish_preamble =
    R"fish(# Completions for cuweld, from `cuweld generate fish`.
function __cuweld_in
    set -l words (commandline -opc) ''
    test "$words[2]" = "$argv[1]"
end
complete -c cuweld -f
)fish";

std::string fish_quoted(const std::string& text) {
  return "'" + os::replace_all(os::replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_candidates(const Value& value) {
  std::vector<std::string> words = value.choices;
  if (value.paths == Paths::directories) words.emplace_back("(__fish_complete_directories)");
  return fmt::format("{} -a '{}'", value.paths == Paths::files ? "-F" : "-f",
                     fmt::join(words, " "));
}

std::string fish_line(std::string_view command, std::string_view rest) {
  return fmt::format("complete -c cuweld -n '__cuweld_in {}' {}\n", command, rest);
}

std::string fish_options(std::string_view name, const Command& command) {
  std::string lines;
  for (const Option& option : command.options) {
    std::string words = option.name.starts_with("--") ? "-l " + option.name.substr(2)
                                                      : "-s " + option.name.substr(1);
    if (!option.value.placeholder.empty()) words += " -r " + fish_candidates(option.value);
    lines += fish_line(name, words + " -d " + fish_quoted(option.description));
  }
  return lines;
}

constexpr std::string_view zsh_script = R"zsh(#compdef cuweld
# Completions for cuweld, from `cuweld generate zsh`.
if ((CURRENT == 2)); then
  local -a commands=({}
  )
  _arguments{} \
    '1:command:{{_describe command commands}}'
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)zsh";

std::string zsh_quoted(const std::string& text) {
  return "'" + os::replace_all(text, "'", "'\\''") + "'";
}

// Returns the `:message:action` part of a specification for _arguments.
std::string zsh_candidates(const Value& value) {
  std::vector<std::string> candidates;
  if (!value.choices.empty()) {
    candidates.push_back(fmt::format("\"values:value:({})\"", fmt::join(value.choices, " ")));
  }
  if (value.paths == Paths::files) candidates.emplace_back("files:file:_files");
  if (value.paths == Paths::directories)
    candidates.emplace_back("directories:directory:_directories");
  if (candidates.empty()) return fmt::format(":{}: ", value.placeholder);
  const std::string action = fmt::format(" _alternative {}", fmt::join(candidates, " "));
  return fmt::format(":{}:{}", value.placeholder, os::replace_all(action, ":", "\\:"));
}

std::string zsh_options(const Command& command) {
  std::string lines;
  for (const Option& option : command.options) {
    const std::string help = "[" + os::replace_all(option.description, "]", "\\]") + "]";
    const char* separator = option.name.starts_with("--") ? "=" : "+";
    lines += " \\\n    " +
             zsh_quoted(option.value.placeholder.empty()
                            ? option.name + help
                            : option.name + separator + help + zsh_candidates(option.value));
  }
  return lines;
}

}  // namespace

std::string bash_completions(const Program& program) {
  std::string cases;
  Value commands;
  for (const Command& command : program.commands) {
    commands.choices.push_back(command.name);
    cases += bash_cases(command.name, command, command.first_operand());
  }
  return fmt::format(bash_script, cases + bash_cases("", program.top, commands));
}

std::string fish_completions(const Program& program) {
  std::string script = std::string(fish_preamble) + fish_options("", program.top);
  for (const Command& command : program.commands) {
    script += fish_line("", fmt::format("-a {} -d {}", command.name, fish_quoted(command.summary)));
    script += fish_line(command.name, fish_candidates(command.first_operand()));
    script += fish_options(command.name, command);
  }
  return script;
}

std::string zsh_completions(const Program& program) {
  std::string commands;
  std::string cases;
  for (const Command& command : program.commands) {
    commands += "\n    " + zsh_quoted(command.name + ":" + command.summary);
    cases += fmt::format("  {}) _arguments -S{}", command.name, zsh_options(command));
    if (!command.operands.empty()) {
      cases += " \\\n    " + zsh_quoted("*" + zsh_candidates(command.first_operand()));
    }
    cases += " ;;\n";
  }
  return fmt::format(zsh_script, commands, zsh_options(program.top), cases);
}

}  // namespace cuweld::usage
