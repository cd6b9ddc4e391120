#include "repair/settings_solver.h"

#include <algorithm>
#include <utility>

#include "os/text.h"

namespace cuweld::repair {
namespace {

using listfile::Expression;

bool is_boolean_constant(std::string_view value) {
  return os::is_one_of(os::upper_case(std::string(value)),
                       {"ON", "OFF", "TRUE", "FALSE", "YES", "NO", "0", "1"});
}

// The variable that an operand of if() names, as NAME or as "${NAME}", or an empty string.
std::string variable_in(const listfile::Argument& operand) {
  const std::vector<std::string> names = listfile::references_in(operand.text);
  if (names.size() == 1 && operand.text.size() == names[0].size() + 3) return names[0];
  const bool is_name = operand.kind == listfile::TokenKind::unquoted &&
                       std::ranges::all_of(operand.text, os::is_name_character) &&
                       !std::isdigit(static_cast<unsigned char>(operand.text[0])) &&
                       !is_boolean_constant(operand.text);
  return is_name ? operand.text : "";
}

// A text that a simple regular expression matches: "Debug" for "^(Debug|Profile)$".
std::string example_of(const std::string& pattern) {
  const std::vector<std::string> words = os::split(pattern, "^$()|");
  return words.empty() || words[0].find_first_of("[\\*+?") != std::string::npos ? "" : words[0];
}

void merge(Settings& settings, const std::optional<Settings>& more) {
  if (more) settings.insert(more->begin(), more->end());
}

Expression expression_of(const listfile::Condition& condition) {
  return listfile::parse_expression(condition.test->arguments);
}

}  // namespace

SettingsSolver::SettingsSolver(const project::Project& project, const Statements& statements)
    : project_(project), statements_(statements) {
  for (const Statement& statement : statements.all()) {
    note_search(statement);
    note_names(statement);
  }
}

// Records how to make a find_*() or check_language() fail, if the project can do without its
// result.
void SettingsSolver::note_search(const Statement& statement) {
  const std::string& command = statement.command->name;
  const std::string name(statement.argument(0));
  if (statement.words.contains("REQUIRED") || os::contains(name, "$")) return;
  if (command == "check_language") {
    const std::string compiler = "CMAKE_" + name + "_COMPILER";
    disabling_[os::upper_case(compiler)] = {{compiler, "NOTFOUND"}};
  } else if (command == "find_package") {
    disabling_[os::upper_case(name) + "_FOUND"] = {{"CMAKE_DISABLE_FIND_PACKAGE_" + name, "ON"}};
  } else if (os::is_one_of(command, {"find_program", "find_library", "find_path"})) {
    disabling_[os::upper_case(name)] = {{name, "OFF"}};
  }
}

void SettingsSolver::note_names(const Statement& statement) {
  const std::string& command = statement.command->name;
  if (command == "cmake_parse_arguments") {
    const std::size_t prefix = statement.argument(0) == "PARSE_ARGV" ? 2 : 0;
    parsed_prefixes_.push_back(std::string(statement.argument(prefix)) + "_");
  }
  if (os::contains(command, "definitions") ||
      os::is_one_of(command, {"if", "elseif", "else", "endif", "message"})) {
    return;
  }
  // A -D overrides a default that is set under if(NOT DEFINED ...).
  const listfile::Command* block =
      command == "set" ? statement.file->opener_of(*statement.command) : nullptr;
  if (block && block->find("DEFINED") && block->find(statement.argument(0))) return;
  assigned_names_.insert(statement.assigns.begin(), statement.assigns.end());
  for (const listfile::Argument& argument : statement.command->arguments) {
    assigned_names_.insert(argument.text);
  }
}

Settings SettingsSolver::reaching(const Statement& statement) {
  // The empty entry also ends a recursion.
  const auto [known, is_new] = reaching_.try_emplace(&statement);
  if (!is_new || statement.ran) return known->second;
  std::optional<Settings> nearest_caller;
  for (const Statement* caller : statements_.callers(statement)) {
    keep_smaller(nearest_caller, reaching(*caller));
  }
  Settings settings = nearest_caller.value_or(Settings{});
  for (const auto& condition : listfile::conditions_of(*statement.file, *statement.command)) {
    merge(settings, deciding(expression_of(condition), condition.holds));
  }
  for (const auto* exit : listfile::exits_before(*statement.file, *statement.command)) {
    merge(settings, avoiding(statements_.of(*exit)));
  }
  return known->second = settings;
}

std::optional<Settings> SettingsSolver::avoiding(const Statement& statement) {
  std::optional<Settings> best;
  const auto conditions = listfile::conditions_of(*statement.file, *statement.command);
  // The innermost test first, since the outer ones may be needed for what follows.
  for (auto condition = conditions.rbegin(); !best && condition != conditions.rend(); ++condition) {
    best = deciding(expression_of(*condition), !condition->holds);
  }
  return best;
}

std::optional<Settings> SettingsSolver::deciding(const Expression& expression, bool holds) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::test) return deciding_test(expression.arguments, holds);
  if (expression.kind == Kind::negation) return deciding(expression.operands.front(), !holds);
  const bool needs_all = holds == (expression.kind == Kind::conjunction);
  std::optional<Settings> result;
  for (const Expression& operand : expression.operands) {
    std::optional<Settings> settings = deciding(operand, holds);
    if (needs_all && result) {
      merge(*result, settings);
    } else {
      keep_smaller(result, std::move(settings));
    }
  }
  return result;
}

std::optional<bool> SettingsSolver::result_under(const Settings& settings, const Expression& test) {
  using Kind = Expression::Kind;
  if (test.kind != Kind::test) {
    const bool short_circuit = test.kind == Kind::disjunction;
    std::optional<bool> result;
    for (const Expression& operand : test.operands) {
      const std::optional<bool> each = result_under(settings, operand);
      if (each.has_value() && result != short_circuit) result = each;
    }
    return result.has_value() && test.kind == Kind::negation ? !*result : result;
  }
  for (const auto& [name, value] : deciding(test, true).value_or(Settings{})) {
    if (settings.contains(name) && settings.at(name) != value) return false;
  }
  for (const bool result : {true, false}) {
    const Settings needed = without_current(deciding(test, result).value_or(Settings{}));
    if (!needed.empty() && std::ranges::includes(settings, needed)) return result;
  }
  return std::nullopt;
}

std::optional<Settings> SettingsSolver::deciding_test(std::span<const listfile::Argument> test,
                                                      bool holds) {
  if (test.size() == 1) return deciding_truth(variable_in(test[0]), holds);
  if (test.size() == 2 && test[0].text == "DEFINED") {
    const bool is_free = holds && statements_.assignments(test[1].text).empty();
    return is_free ? deciding_truth(test[1].text, true) : std::nullopt;
  }
  if (test.size() != 3) return std::nullopt;
  const std::string& relation = test[1].text;
  if (relation == "MATCHES") {
    return deciding_value(variable_in(test[0]), example_of(test[2].text), holds);
  }
  if (relation == "IN_LIST") return deciding_value(test[2].text, test[0].text, holds);
  if (!relation.ends_with("EQUAL")) return std::nullopt;
  auto settings = deciding_value(variable_in(test[0]), test[2].text, holds);
  return settings || test[0].kind == listfile::TokenKind::unquoted
             ? settings
             : deciding_value(variable_in(test[2]), test[0].text, holds);
}

std::optional<Settings> SettingsSolver::deciding_truth(const std::string& variable, bool holds) {
  if (variable.empty()) return std::nullopt;
  if (const auto hidden = disabling_.find(os::upper_case(variable)); hidden != disabling_.end()) {
    return holds ? Settings{} : hidden->second;
  }
  if (!is_boolean(variable)) return deciding_derived(variable, holds);
  Settings settings{{variable, holds ? "ON" : "OFF"}};
  const Statement* declared = declaration(variable);
  if (holds && declared && declared->command->name == "cmake_dependent_option") {
    const std::string tests = os::replace_all(std::string(declared->argument(3)), ";", ") AND (");
    const listfile::File needs({}, "if((" + tests + "))");
    // An option that depends on itself must not recurse.
    if (!needs.commands().empty() && derived_.try_emplace({variable, holds}).second) {
      derived_[{variable, holds}] = deciding(expression_of({needs.commands().data()}), true);
    }
    merge(settings, derived_[{variable, holds}]);
  }
  return settings;
}

std::optional<Settings> SettingsSolver::deciding_derived(const std::string& variable, bool holds) {
  const auto [known, is_new] = derived_.try_emplace({variable, holds});
  if (!is_new) return known->second;
  std::optional<Settings> wanted;
  Settings unwanted;
  for (const Statement* setter : statements_.assignments(variable)) {
    const std::vector<listfile::Argument>& arguments = setter->command->arguments;
    const bool is_set = setter->command->name == "set";
    if (is_set && arguments.size() > 1 && arguments[1].text.starts_with("${")) {
      std::optional<Settings> copied = deciding_truth(variable_in(arguments[1]), holds);
      if (copied) merge(*copied, reaching(*setter));
      keep_smaller(wanted, std::move(copied));
    } else if (holds == (is_set ? project::is_true(setter->argument(1))
                                : setter->command->name != "unset")) {
      keep_smaller(wanted, reaching(*setter));
    } else if (setter->ran) {
      merge(unwanted, avoiding(*setter));
    }
  }
  merge(unwanted, wanted);
  if (wanted || !unwanted.empty()) known->second = unwanted;
  return known->second;
}

std::optional<Settings> SettingsSolver::deciding_value(const std::string& variable,
                                                       const std::string& value, bool holds) {
  if (variable.empty() || value.empty() || os::contains(value, "$")) return std::nullopt;
  if (!is_settable(variable)) {
    std::optional<Settings> best;
    for (const Statement* setter : statements_.assignments(variable)) {
      if (setter->words.contains(value) == holds) keep_smaller(best, reaching(*setter));
    }
    return best;
  }
  if (holds) return Settings{{variable, value}};
  if (current(variable) != value) return Settings{};
  for (const std::string& other : choices(variable)) {
    if (other != value) return Settings{{variable, other}};
  }
  return Settings{{variable, variable == "CMAKE_BUILD_TYPE" ? "None" : "OFF"}};
}

void SettingsSolver::keep_smaller(std::optional<Settings>& best,
                                  std::optional<Settings> other) const {
  if (other && (!best || without_current(*other).size() < without_current(*best).size()))
    best = std::move(other);
}

const Statement* SettingsSolver::declaration(const std::string& variable) const {
  for (const Statement* setter : statements_.assignments(variable)) {
    if (setter->command->name.ends_with("option") ||
        (setter->words.contains("CACHE") && !setter->words.contains("INTERNAL") &&
         !setter->words.contains("FORCE"))) {
      return setter;
    }
  }
  return nullptr;
}

bool SettingsSolver::is_settable(const std::string& variable) const {
  if (declaration(variable) || variable == "CMAKE_BUILD_TYPE") return true;
  // No -D sets ENV{NAME}, or a name that is computed.
  if (variable.starts_with("CMAKE_") || os::contains(variable, "{")) return false;
  if (const auto entry = project_.cache().find(variable); entry != project_.cache().end()) {
    return os::is_one_of(entry->second.type, {"BOOL", "STRING", "UNINITIALIZED"});
  }
  // Anything else is an undeclared option, unless CMake or the project gives it a value.
  if (os::is_one_of(variable, {"WIN32", "UNIX", "APPLE", "LINUX", "BSD", "ANDROID", "IOS", "MINGW",
                               "MSYS", "CYGWIN", "XCODE", "EMSCRIPTEN", "BORLAND", "WATCOM"}) ||
      os::starts_with_one_of(variable, {"MSVC", "PROJECT_", "ARG"}) ||
      variable.ends_with("_FOUND") || os::contains(variable, "_VERSION")) {
    return false;
  }
  return !assigned_names_.contains(variable) &&
         std::ranges::none_of(parsed_prefixes_,
                              [&](auto& each) { return variable.starts_with(each); });
}

bool SettingsSolver::is_boolean(const std::string& variable) const {
  if (variable == "CMAKE_BUILD_TYPE" || !is_settable(variable)) return false;
  const Statement* declared = declaration(variable);
  if (declared && (declared->command->name != "set" || declared->words.contains("BOOL"))) {
    return true;
  }
  const std::string value = current(variable);
  return value.empty() ? !declared && !project_.cache().contains(variable)
                       : is_boolean_constant(value);
}

std::string SettingsSolver::current(const std::string& variable) const {
  const auto entry = project_.cache().find(variable);
  if (entry != project_.cache().end()) return entry->second.value;
  const Statement* setter = declaration(variable);
  if (!setter && !statements_.assignments(variable).empty()) {
    setter = statements_.assignments(variable).front();
  }
  return setter ? std::string(setter->argument(setter->command->name == "set" ? 1 : 2)) : "";
}

std::vector<std::string> SettingsSolver::choices(const std::string& variable) const {
  std::vector<std::string> values;
  for (const project::Call* call : project_.trace().calls("set_property")) {
    const std::vector<std::string>& arguments = call->arguments;
    if (arguments.size() < 5 || arguments[0] != "CACHE" || arguments[1] != variable ||
        arguments[3] != "STRINGS") {
      continue;
    }
    for (auto list = arguments.begin() + 4; list != arguments.end(); ++list) {
      std::ranges::move(project::split_list(*list), std::back_inserter(values));
    }
  }
  const bool is_declared = declaration(variable) || project_.cache().contains(variable);
  if (values.empty() && is_declared && is_boolean(variable)) values = {"ON", "OFF"};
  return values;
}

Settings SettingsSolver::without_current(Settings settings) const {
  std::erase_if(settings, [&](const auto& setting) {
    const std::string now = current(setting.first);
    const bool are_booleans =
        is_boolean_constant(setting.second) && (now.empty() || is_boolean_constant(now));
    return are_booleans ? project::is_true(now) == project::is_true(setting.second)
                        : now == setting.second;
  });
  return settings;
}

}  // namespace cuweld::repair
