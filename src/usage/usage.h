// cuweld's command line as data, and the shell completions and man page generated from it.
#pragma once

#include <string>
#include <vector>

namespace cuweld::usage {

enum class Paths { none, files, directories };

// The value of an option or of a positional argument.
struct Value {
  std::string placeholder;           // Such as DIR or text|json. Empty for a flag.
  std::vector<std::string> choices;  // These must need no shell quoting.
  Paths paths = Paths::none;         // The paths that are completed as well.
};

struct Option {
  std::string name;  // With its dashes.
  std::string description;
  Value value;
};

struct Operand {
  std::string description;
  Value value;
  bool is_required = false;
  bool repeats = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<Operand> operands;

  // What the shells complete for a word that is not an option.
  Value first_operand() const { return operands.empty() ? Value{} : operands.front().value; }
};

struct Program {
  std::string version;
  Command top;
  std::vector<Command> commands;
};

std::string bash_completions(const Program& program);
std::string fish_completions(const Program& program);
std::string zsh_completions(const Program& program);
std::string man_page(const Program& program);

}  // namespace cuweld::usage
