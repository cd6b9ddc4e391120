// Works out which -D settings make a configure take a branch. The answers come from the text of the
// project, and only a configure can confirm them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "listfile/condition.h"
#include "project/project.h"
#include "repair/configurations.h"
#include "repair/statements.h"

namespace cuweld::repair {

class SettingsSolver {
 public:
  SettingsSolver(const project::Project& project, const Statements& statements);

  // The settings that make a statement run.
  Settings reaching(const Statement& statement);

  // The settings that give a test this result, or nothing if no setting affects it.
  std::optional<Settings> deciding(const listfile::Expression& expression, bool holds);

  // The result that these settings give a test, or nothing if they do not affect it. Operands that
  // they do not affect are ignored.
  std::optional<bool> result_under(const Settings& settings, const listfile::Expression& test);

  // The values that a user may choose from: ON and OFF, or a string's STRINGS.
  std::vector<std::string> choices(const std::string& variable) const;

  // Removes the settings that the traced configure already had.
  Settings without_current(Settings settings) const;

 private:
  void note_search(const Statement& statement);
  void note_names(const Statement& statement);

  std::optional<Settings> deciding_test(std::span<const listfile::Argument> test, bool holds);
  std::optional<Settings> deciding_truth(const std::string& variable, bool holds);
  std::optional<Settings> deciding_value(const std::string& variable, const std::string& value,
                                         bool holds);
  std::optional<Settings> deciding_derived(const std::string& variable, bool holds);
  std::optional<Settings> avoiding(const Statement& statement);
  void keep_smaller(std::optional<Settings>& best, std::optional<Settings> other) const;

  const Statement* declaration(const std::string& variable) const;
  bool is_settable(const std::string& variable) const;
  bool is_boolean(const std::string& variable) const;
  std::string current(const std::string& variable) const;

  const project::Project& project_;
  const Statements& statements_;
  // How to make each optional search fail, by its result variable in upper case.
  std::map<std::string, Settings> disabling_;
  std::set<std::string> assigned_names_;      // The names that some command may give a value.
  std::vector<std::string> parsed_prefixes_;  // Those of cmake_parse_arguments().
  std::map<const Statement*, Settings> reaching_;
  std::map<std::pair<std::string, bool>, std::optional<Settings>> derived_;
};

}  // namespace cuweld::repair
