// Which -D settings send a configure down a branch. The answers are read from the text, and only a
// configure can confirm them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "listfile/condition.h"
#include "project/project.h"
#include "repair/statements.h"

namespace cuweld::repair {

// Values of cache variables.
using Settings = std::map<std::string, std::string>;

class Options {
 public:
  Options(const project::Project& project, const Statements& statements);

  // What makes a statement run.
  Settings reaching(const Statement& statement);

  // What makes a test turn out one way. Empty if no setting has a say in it.
  std::optional<Settings> deciding(const listfile::Expression& expression, bool holds);

  // The values that a user may choose from: ON and OFF, or a string's STRINGS.
  std::vector<std::string> choices(const std::string& variable) const;

  // Without the settings that the traced configure had already.
  Settings news_in(Settings settings) const;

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
  std::map<std::string, Settings> hiding_;    // By the results of optional searches, in capitals.
  std::set<std::string> given_values_;        // The names that some command may give a value.
  std::vector<std::string> parsed_prefixes_;  // Those of cmake_parse_arguments().
  std::map<const Statement*, Settings> reaching_;
  std::map<std::pair<std::string, bool>, std::optional<Settings>> derived_;
};

}  // namespace cuweld::repair
