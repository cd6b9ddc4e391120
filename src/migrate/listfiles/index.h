// An index of every command and variable in a project's CMake files, whether or not it ran.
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
#include "migrate/containers.h"
#include "project/project.h"
#include "report/finding.h"

namespace cuweld::migrate {

using Arguments = std::vector<const listfile::Argument*>;
using Names = std::initializer_list<std::string_view>;

// A command as it is written, together with its runs in the traced configure.
struct Statement {
  const listfile::File* file = nullptr;
  const listfile::Command* command = nullptr;
  const Statement* opener = nullptr;  // The innermost if(), foreach() or function() around it.
  std::vector<const project::Call*> runs;

  const std::string& name() const { return command->name; }
  bool is(Names commands) const;
  bool ran() const { return !runs.empty(); }
  std::string_view source() const { return file->text(command->span); }
  report::Place place() const;

  const std::vector<listfile::Argument>& arguments() const { return command->arguments; }
  Arguments arguments_from(std::size_t first) const;
  bool has(std::string_view argument) const { return command->find(argument) != nullptr; }
  std::size_t index_of(const listfile::Argument& argument) const;
  // An argument without its quotes, or an empty string if there is no such argument.
  std::string_view text(std::size_t index) const;
  // The list elements that an argument expanded to in all runs, or its text if there was no run.
  std::vector<std::string> values_of(const listfile::Argument& argument) const;

  // Whether this is an option() or a set(CACHE) that users can override with -D.
  bool declares_option() const;

  bool is_within(const Statement& block) const;
  // Whether the two are in different branches of one if().
  bool excludes(const Statement& other) const;
};

using Statements = std::vector<const Statement*>;

// A file that an include(), add_subdirectory() or find_package() may run.
struct Inclusion {
  const listfile::File* file;
  bool is_subdirectory;

  bool operator==(const Inclusion&) const = default;
};

// One occurrence of a variable's name.
struct VariableUse {
  enum class Kind {
    reference,   // ${NAME}
    assignment,  // set(NAME ...), list(APPEND NAME ...)
    by_name,     // if(NAME), list(GET NAME ...)
    unknown,     // Anywhere else, where the word may or may not mean the variable.
  };

  Kind kind;
  const Statement* statement;
  const listfile::Argument* argument;
  listfile::Span span;  // Of the name alone.

  std::size_t index() const { return statement->index_of(*argument); }
  // Whether the argument is just an unquoted ${NAME}, which expands to the elements of a list.
  bool expands_as_list() const;
};

// Vendored copies of FindCUDA and separate projects in the same tree are not indexed.
class ListfileIndex {
 public:
  using Path = std::filesystem::path;

  explicit ListfileIndex(const project::Project& project);
  ListfileIndex(const ListfileIndex&) = delete;
  ListfileIndex& operator=(const ListfileIndex&) = delete;

  const Path& root() const { return root_; }
  const Path& top_file() const { return top_file_; }  // CMakeLists.txt, with symlinks resolved.
  const std::deque<Statement>& statements() const { return statements_; }

  // Leaves out the calls to a function or macro of that name which the project itself defines.
  Statements calls_to(Names commands) const;

  // The calls of find_package(CUDA) and include(FindCUDA).
  const Statements& findcuda_loads() const { return findcuda_loads_; }

  // The calls of cuda_add_library() and the other macros of FindCUDA that compile sources.
  Statements compile_macro_calls() const;

  const std::vector<Inclusion>& inclusions(const Statement& statement) const {
    return find_or_empty(inclusions_, &statement);
  }

  // Whether some project() or enable_language() names a language that passes the test.
  bool may_enable(bool (*is_language)(std::string_view)) const;

  // The statement of a traced call, or else of its nearest indexed caller. It may be null.
  const Statement* statement_of(const project::Call& call) const;

  const std::vector<VariableUse>& uses(std::string_view variable) const {
    return find_or_empty(uses_, variable);
  }
  Statements assignments(std::string_view variable) const;
  bool is_used(std::string_view variable) const { return uses_.contains(variable); }
  bool is_assigned(std::string_view variable) const { return !assignments(variable).empty(); }
  std::vector<std::string> variables_starting_with(std::string_view prefix) const;

  // The texts of the files that may be inputs of configure_file().
  const std::map<Path, std::string>& templates() const { return templates_; }
  bool is_read_by_template(std::string_view variable) const;

  const std::set<Path>& vendored_modules() const { return vendored_modules_; }
  const std::set<Path>& separate_projects() const { return separate_projects_; }

  // The uses of FindCUDA in files that the project may include from outside its root.
  const std::vector<report::Place>& external_uses() const { return external_uses_; }

 private:
  void read_directory(const Path& directory);
  void read_file(const Path& path);
  void drop_separate_projects(const std::set<Path>& executed);
  void add_statements(const listfile::File& file);
  void add_uses(const Statement& statement, const listfile::Argument& argument);
  void add_included_files(const std::set<Path>& executed);
  void search_external_file(const Path& path);
  void add_runs(const project::Project& project);
  void add_traced_inclusions();

  // The canonical paths of the existing files that a command may run, inside the project or not.
  std::set<Path> included_files(const listfile::File& file, const listfile::Command& command) const;

  Path root_;
  Path top_file_;
  std::map<Path, listfile::File> files_;
  std::map<Path, std::string> templates_;
  std::set<Path> vendored_modules_;
  std::set<Path> separate_projects_;
  std::set<Path> external_files_;
  std::vector<report::Place> external_uses_;
  std::deque<Statement> statements_;
  Statements findcuda_loads_;
  std::set<std::string, std::less<>> defined_commands_;
  std::map<const Statement*, std::vector<Inclusion>> inclusions_;
  std::map<const project::Call*, const Statement*> by_run_;
  std::map<std::string, std::vector<VariableUse>, std::less<>> uses_;
};

}  // namespace cuweld::migrate
