// The commands that CMake executed, in order. CMake writes its trace up to the point of a failure,
// so everything that is derived from it is also known after a failed configure.
#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "listfile/syntax.h"

namespace cuweld::project {

struct Call;
struct Scope;

// A file of CMake code.
class Script {
 public:
  Script(std::filesystem::path path, bool own) : path_(std::move(path)), own_(own) {}

  const std::filesystem::path& path() const { return path_; }

  // Whether it is the project's own file: in its source tree, and not a copy of FindCUDA or cuweld.
  bool own() const { return own_; }

  // The file is read on first use, and counts as empty if it cannot be read.
  const listfile::File& syntax() const;

 private:
  std::filesystem::path path_;
  bool own_;
  mutable std::optional<listfile::File> syntax_;
};

// A folder with a CMakeLists.txt, once for each time that it was added.
struct Directory {
  const Script* script = nullptr;
  const Directory* parent = nullptr;
  const Call* added_by = nullptr;  // Null for the top one.
  const Call* last_call = nullptr;
  const Scope* scope = nullptr;

  std::filesystem::path source() const { return script->path().parent_path(); }

  // Whether `other` is this directory or lies below it.
  bool contains(const Directory& other) const;
};

// A variable scope: a directory, or one call of a function.
struct Scope {
  const Scope* parent = nullptr;
  const Call* opened_by = nullptr;  // Null for the top directory's.
};

// One value that a command received.
struct Word {
  std::string text;
  const Call* call = nullptr;
  std::size_t argument = 0;  // The written argument that it came from.
};

// One execution of a command.
struct Call {
  std::string command;                 // In lower case.
  std::vector<std::string> arguments;  // One for each written argument, with variables expanded.
  const Script* script = nullptr;
  int line = 0;
  std::size_t index = 0;         // Its position in the trace.
  const Call* caller = nullptr;  // The function, macro, include or add_subdirectory that led here.
  const Call* definition = nullptr;  // The function() or macro() that made the command, if any.
  const Scope* scope = nullptr;
  const Directory* directory = nullptr;

  bool own() const { return script->own(); }

  // The innermost of this call and its callers that the project wrote, or null.
  const Call* own_call() const;

  // The command in `script->syntax()`, whose arguments match `arguments` one to one. Null if the
  // call was deferred or evaluated from a string.
  const listfile::Command* written() const;

  // The values that the command received: unquoted lists are split, and dropped if they are empty.
  std::vector<Word> words() const;
};

// The elements of a CMake list. A generator expression stays in one piece.
std::vector<std::string> split_list(std::string_view list);

class Trace {
 public:
  Trace() = default;
  Trace(Trace&&) = default;  // The parts point to each other. A move keeps their addresses.
  Trace& operator=(Trace&&) = default;

  const std::deque<Call>& calls() const { return calls_; }

  // The calls of one command, named in lower case.
  const std::vector<const Call*>& calls(std::string_view command) const;

  // The top directory always exists, and comes first.
  const std::deque<Directory>& directories() const { return directories_; }

  // Every file that had a command executed, and the top CMakeLists.txt.
  const std::map<std::string, Script, std::less<>>& scripts() const { return scripts_; }

  const Call& add(Call call);
  Scope& add(Scope scope) { return scopes_.emplace_back(scope); }
  Directory& add(Directory directory) { return directories_.emplace_back(directory); }
  const Script& add(const std::string& name, Script&& script) {
    return scripts_.try_emplace(name, std::move(script)).first->second;
  }

 private:
  std::deque<Call> calls_;
  std::map<std::string, std::vector<const Call*>, std::less<>> calls_by_command_;
  std::deque<Directory> directories_;
  std::deque<Scope> scopes_;
  std::map<std::string, Script, std::less<>> scripts_;
};

}  // namespace cuweld::project
