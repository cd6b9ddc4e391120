#include "nvcc/dry_run.h"

#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

using Variables = std::map<std::string, std::string>;

[[noreturn]] void refuse_shell() {
  throw UnsupportedCommand("an argument that a shell would expand");
}

std::string_view take_name(std::string_view& text) {
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, os::is_name_character));
  text.remove_prefix(name.size());
  return name;
}

char take_character(std::string_view& text) {
  if (text.empty()) refuse_shell();
  const char c = text.front();
  text.remove_prefix(1);
  return c;
}

void take_double_quoted(std::string_view& line, const Variables& variables, std::string& word) {
  for (char c = take_character(line); c != '"'; c = take_character(line)) {
    if (c == '\\' && !line.empty() && os::contains("\"\\$`", line.substr(0, 1))) {
      word += take_character(line);
    } else if (c == '$') {
      const auto variable = variables.find(std::string(take_name(line)));
      if (variable == variables.end() || variable->first != "CICC_PATH") refuse_shell();
      word += variable->second;
    } else if (c == '`') {
      refuse_shell();
    } else {
      word += c;
    }
  }
}

std::vector<std::string> words_of_command(std::string_view line, const Variables& variables) {
  std::vector<std::string> words;
  for (bool in_word = false; !line.empty();) {
    const char c = take_character(line);
    if (c == ' ' || c == '\t') {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '"') {
      take_double_quoted(line, variables, words.back());
    } else if (c == '\'') {
      for (char next = 0; (next = take_character(line)) != '\'';) words.back() += next;
    } else if (os::contains(words.back().empty() ? "~#" : "", {&c, 1}) ||
               os::contains("$`*?[{;&|<>()", {&c, 1})) {
      refuse_shell();
    } else {
      words.back() += c == '\\' ? take_character(line) : c;
    }
  }
  return words;
}

}  // namespace

DryRun read_dry_run(std::string_view text, std::string_view temporary) {
  constexpr std::string_view mark = "#$ ";
  constexpr std::string_view filter = "-- Filter Dependencies -- > ";
  DryRun run;
  while (!text.empty()) {
    std::string_view line = os::take_line(text);
    if (!line.starts_with(mark)) {
      if (!run.commands.empty()) throw UnsupportedCommand("a message among nvcc's steps");
      run.messages.append(line) += '\n';
      continue;
    }
    line.remove_prefix(mark.size());
    std::string_view rest = line;
    const std::string name(take_name(rest));
    if (!name.empty() && rest.starts_with('=')) {
      run.environment[name] = rest.substr(1);
    } else if (line.starts_with(filter)) {
      run.dependency_file = line.substr(filter.size());
    } else if (!line.starts_with("rm ")) {
      // Under --threads, each command's output goes to temporary files.
      line = line.substr(0, line.find(" > " + std::string(temporary)));
      run.commands.push_back(words_of_command(line, run.environment));
      if (run.commands.back().empty()) run.commands.pop_back();
    }
  }
  return run;
}

std::string variable_in(const Variables& environment, const char* name) {
  const auto set = environment.find(name);
  return set == environment.end() ? os::environment(name).value_or("") : set->second;
}

std::string value_in(const std::vector<std::string>& words, std::string_view option) {
  const auto found = std::find(words.rbegin(), words.rend(), option);
  return found == words.rend() || found == words.rbegin() ? "" : found[-1];
}

}  // namespace cuweld::nvcc
