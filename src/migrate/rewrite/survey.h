// The CMake code that a migration may edit, whether or not the configure ran it.
#pragma once

#include <deque>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "listfile/syntax.h"
#include "project/project.h"
#include "report/finding.h"

namespace cuweld::migrate {

// A command as it is written, with each time that it ran.
struct Statement {
  const listfile::File* file = nullptr;
  const listfile::Command* command = nullptr;
  const Statement* opener = nullptr;  // The if(), foreach(), function() and so on around it.
  std::vector<const project::Call*> runs;

  const std::string& name() const { return command->name; }
  const std::vector<listfile::Argument>& arguments() const { return command->arguments; }
  bool ran() const { return !runs.empty(); }
  bool has(std::string_view argument) const { return command->find(argument) != nullptr; }
  std::size_t index_of(const listfile::Argument& argument) const;

  // An argument as it is written, without its quotes. Empty past the last.
  std::string_view text(std::size_t index) const;

  bool is_within(const Statement& block) const;
  // Whether the two lie in different branches of one if().
  bool excludes(const Statement& other) const;
};

using Statements = std::vector<const Statement*>;

// A file that a statement brings in, or may.
struct Inclusion {
  const listfile::File* file;
  bool is_directory;

  bool operator==(const Inclusion&) const = default;
};

// A place where a variable's name stands.
struct Use {
  enum class Kind {
    reference,   // ${NAME}
    assignment,  // set(NAME ...), list(APPEND NAME ...)
    name,        // if(NAME), list(GET NAME ...)
    other,       // In a text, where it may mean the variable or not.
  };

  Kind kind;
  const Statement* statement;
  const listfile::Argument* argument;
  listfile::Span span;  // Of the name alone.

  // Whether the argument is a bare ${NAME}, and so stands for the elements of a list.
  bool is_whole_list() const;
};

class Survey {
 public:
  // Without a project, nothing has run. Vendored copies of FindCUDA are left out, and so are the
  // separate projects in the tree.
  Survey(const std::filesystem::path& folder, const project::Project* project);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  const std::filesystem::path& folder() const { return folder_; }
  const std::filesystem::path& top() const { return top_; }  // The file behind CMakeLists.txt.
  const std::deque<Statement>& statements() const { return statements_; }

  // Calls of a command that the project itself defines under such a name are not among them.
  Statements named(std::initializer_list<std::string_view> commands) const;

  // find_package(CUDA) and include(FindCUDA).
  Statements loads() const;

  const std::vector<Inclusion>& inclusions(const Statement& statement) const;

  // Whether some project() or enable_language() names a language that passes a test.
  bool may_enable(bool (*is_language)(std::string_view)) const;

  // The statement of a call, or else of its nearest caller that has one. Null if none has.
  const Statement* statement_of(const project::Call& call) const;

  // The run of that statement.
  const project::Call* run_behind(const project::Call& call) const;

  const std::vector<Use>& uses(std::string_view variable) const;
  Statements assignments(std::string_view variable) const;
  std::vector<std::string> variables_starting_with(std::string_view prefix) const;

  // The inputs of configure_file(), by their paths.
  const std::map<std::filesystem::path, std::string>& templates() const { return templates_; }
  bool is_in_a_template(std::string_view variable) const;

  const std::set<std::filesystem::path>& vendored() const { return vendored_; }
  const std::set<std::filesystem::path>& separate_projects() const { return separate_projects_; }

  // The uses of FindCUDA in files that the project may bring in from outside its folder.
  const std::vector<report::Place>& outside_uses() const { return outside_uses_; }

 private:
  void read_folder(const std::filesystem::path& folder);
  void read_file(const std::filesystem::path& path);
  void set_aside_separate_projects(const std::set<std::filesystem::path>& executed);
  void add_statements(const listfile::File& file);
  void add_included_files(const std::set<std::filesystem::path>& executed);
  void search_outside(const std::filesystem::path& path);
  void add_runs(const project::Project& project);
  void add_traced_inclusions();
  void add_uses(const Statement& statement, const listfile::Argument& argument);

  std::filesystem::path folder_;
  std::filesystem::path top_;
  std::map<std::filesystem::path, listfile::File> files_;
  std::map<std::filesystem::path, std::string> templates_;
  std::set<std::filesystem::path> vendored_;
  std::set<std::filesystem::path> separate_projects_;
  std::set<std::filesystem::path> outside_files_;
  std::vector<report::Place> outside_uses_;
  std::map<const Statement*, std::vector<Inclusion>> inclusions_;
  std::set<std::string, std::less<>> defined_commands_;
  std::deque<Statement> statements_;
  std::map<const project::Call*, const Statement*> by_run_;
  std::map<std::string, std::vector<Use>, std::less<>> uses_;
};

}  // namespace cuweld::migrate
