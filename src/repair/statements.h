// Every command of a project's own CMake files, whether or not it ran.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "listfile/syntax.h"
#include "project/project.h"
#include "repair/change.h"

namespace cuweld::repair {

struct Statement {
  const listfile::File* file = nullptr;
  const listfile::Command* command = nullptr;
  bool ran = false;
  bool is_after_edit = false;  // It is in the edited version of its file.
  bool changed = false;        // The changes add it, remove it, or put it under other conditions.

  std::set<std::string> words;  // Its written and expanded arguments, with paths cut to file names.
  std::set<std::string> reads;  // The variables that it expands or may test.
  std::set<std::string> assigns;  // The variables that it sets.

  // Empty if there is no such argument.
  std::string_view argument(std::size_t index) const;
};

class Statements {
 public:
  // A changed file is read both before and after its change. `project` is the version before.
  Statements(const project::Project& project, const std::vector<Change>& changes);
  Statements(const Statements&) = delete;
  Statements& operator=(const Statements&) = delete;

  const std::deque<Statement>& all() const { return all_; }
  const Statement& of(const listfile::Command& command) const { return *by_command_.at(&command); }

  // The calls of the function that contains a statement, or else the commands that add or include
  // its file.
  std::vector<const Statement*> callers(const Statement& statement) const;

  const std::vector<const Statement*>& assignments(const std::string& variable) const;

 private:
  using Path = std::filesystem::path;
  using Index = std::map<std::string, std::vector<const Statement*>>;

  const listfile::File& add(const Path& path, std::string text);
  void mark_changes(const listfile::File& before, const listfile::File& after);
  void read_trace(const project::Project& project);
  void follow(const project::Project& project, const Statement& statement);

  std::deque<listfile::File> files_;
  std::map<Path, const listfile::File*> traced_versions_;
  std::deque<Statement> all_;
  std::map<const listfile::Command*, Statement*> by_command_;
  Index by_name_;
  Index by_file_entered_;
  Index by_variable_;
};

}  // namespace cuweld::repair
