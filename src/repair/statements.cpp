#include "repair/statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "listfile/condition.h"
#include "os/files.h"
#include "os/text.h"
#include "project/paths.h"

namespace cuweld::repair {
namespace {

namespace fs = std::filesystem;

void add_words(Statement& statement, std::string_view argument) {
  for (const std::string& word : os::split(argument, ";")) {
    statement.words.insert(word.substr(word.rfind('/') + 1));
    if (!os::contains(word, "$<")) continue;
    for (const std::string& part : os::split(word, "$<>:,/")) statement.words.insert(part);
  }
}

std::string variable_assigned(const listfile::Command& command) {
  project::Call call{.command = command.name};
  for (const listfile::Argument& argument : command.arguments) {
    call.arguments.push_back(argument.text);
  }
  if (call.arguments.empty()) return {};
  if (command.name == "cmake_dependent_option") return call.arguments[0];
  // file(GLOB) and the remaining forms of list() assign their second argument.
  std::string variable = project::Variables::assigned_by(call);
  const bool names_one = call.arguments.size() > 1 &&
                         (command.name == "list" || call.arguments[0].starts_with("GLOB"));
  return variable.empty() && names_one ? call.arguments[1] : variable;
}

Statement statement_of(const listfile::File& file, const listfile::Command& command) {
  Statement statement{.file = &file, .command = &command};
  const bool takes_names =
      os::is_one_of(command.name, {"if", "elseif", "while", "foreach", "list"});
  for (const listfile::Argument& argument : command.arguments) {
    add_words(statement, argument.text);
    for (std::string& name : listfile::references_in(argument.text)) {
      statement.reads.insert(std::move(name));
    }
    if (takes_names && argument.kind == listfile::TokenKind::unquoted) {
      statement.reads.insert(argument.text);
    }
  }
  if (std::string variable = variable_assigned(command); !variable.empty()) {
    statement.assigns.insert(std::move(variable));
  }
  return statement;
}

// Identifies a command by its text and its conditions, which do not change when edits shift it.
std::string identity_of(const listfile::File& file, const listfile::Command& command) {
  std::string text(file.text(command.span));
  for (const listfile::Condition& condition : listfile::conditions_of(file, command)) {
    text += fmt::format("\n{} {}", condition.holds, file.text(condition.test->span));
  }
  return text;
}

// The files that an add_subdirectory() or include() which did not run may mean.
std::vector<fs::path> files_named(const project::Project& project, const Statement& statement) {
  const fs::path here = statement.file->path().parent_path();
  const fs::path& top = project.run().source;
  std::string name(statement.argument(0));
  // A leading variable most often names this folder or the top one.
  if (name.starts_with("${") && os::contains(name, "}/")) name.erase(0, name.find("}/") + 2);
  if (statement.command->name == "add_subdirectory") {
    return {here / name / "CMakeLists.txt", top / name / "CMakeLists.txt"};
  }
  std::vector<fs::path> files{here / name, top / name};
  const auto modules =
      project.variables().at_end_of(project.trace().directories().front(), "CMAKE_MODULE_PATH");
  for (const std::string& folder : project::split_list(modules.value_or(project::Value{}).text)) {
    files.push_back(top / folder / (name + ".cmake"));
  }
  return files;
}

}  // namespace

std::string_view Statement::argument(std::size_t index) const {
  return index < command->arguments.size() ? std::string_view(command->arguments[index].text) : "";
}

Statements::Statements(const project::Project& project, const std::vector<Change>& changes) {
  for (const Change& change : changes) {
    const fs::path path = project.run().source / change.file;
    if (!project::is_cmake_file(path) && !project.trace().scripts().contains(path.string())) {
      continue;
    }
    const listfile::File& before = add(path, change.before);
    mark_changes(before, add(path, change.after));
  }
  for (const auto& [name, script] : project.trace().scripts()) {
    if (script.own() && !traced_versions_.contains(script.path()) && fs::exists(script.path())) {
      add(script.path(), os::read_file(script.path()));
    }
  }
  read_trace(project);
  // NOLINTNEXTLINE(modernize-loop-convert): follow() adds statements.
  for (std::size_t index = 0; index < all_.size(); ++index) follow(project, all_[index]);
  for (const Statement& statement : all_) {
    by_name_[statement.command->name].push_back(&statement);
    for (const std::string& name : statement.assigns) by_variable_[name].push_back(&statement);
  }
}

const listfile::File& Statements::add(const Path& path, std::string text) {
  const listfile::File& file = files_.emplace_back(path, std::move(text));
  traced_versions_.try_emplace(path, &file);
  for (const listfile::Command& command : file.commands()) {
    by_command_[&command] = &all_.emplace_back(statement_of(file, command));
  }
  return file;
}

void Statements::mark_changes(const listfile::File& before, const listfile::File& after) {
  std::map<std::string, int> surplus;
  for (const listfile::Command& command : before.commands())
    --surplus[identity_of(before, command)];
  for (const listfile::Command& command : after.commands()) ++surplus[identity_of(after, command)];
  for (const listfile::File* file : {&before, &after}) {
    for (const listfile::Command& command : file->commands()) {
      by_command_[&command]->is_after_edit = file == &after;
      by_command_[&command]->changed = surplus[identity_of(*file, command)] != 0;
    }
  }
}

void Statements::read_trace(const project::Project& project) {
  const auto statement_at = [&](const project::Call* call) -> Statement* {
    const auto file = call ? traced_versions_.find(call->script->path()) : traced_versions_.end();
    if (file == traced_versions_.end()) return nullptr;
    const listfile::Command* command = file->second->command_at(call->line);
    return command ? by_command_[command] : nullptr;
  };
  for (const project::Call& call : project.trace().calls()) {
    Statement* statement = call.own() ? statement_at(&call) : nullptr;
    if (!statement) continue;
    statement->ran = true;
    for (const std::string& argument : call.arguments) add_words(*statement, argument);
    if (std::string name = project::Variables::assigned_by(call); !name.empty()) {
      statement->assigns.insert(std::move(name));
    }
    const Statement* entry =
        call.caller && !call.caller->definition ? statement_at(call.caller->own_call()) : nullptr;
    auto& entries = by_file_entered_[call.script->path().string()];
    if (entry && !os::has(entries, entry)) entries.push_back(entry);
  }
}

void Statements::follow(const project::Project& project, const Statement& statement) {
  if (statement.ran || !os::is_one_of(statement.command->name, {"add_subdirectory", "include"})) {
    return;
  }
  for (const Path& named : files_named(project, statement)) {
    const Path path = named.lexically_normal();
    std::error_code unreadable;
    if (!project.owns(path) || !fs::is_regular_file(path, unreadable)) continue;
    if (!traced_versions_.contains(path)) add(path, os::read_file(path));
    by_file_entered_[path.string()].push_back(&statement);
    return;
  }
}

std::vector<const Statement*> Statements::callers(const Statement& statement) const {
  const listfile::Command* definition =
      listfile::definition_around(*statement.file, *statement.command);
  const Index& index = definition ? by_name_ : by_file_entered_;
  const auto found =
      index.find(definition ? os::lower_case(std::string(of(*definition).argument(0)))
                            : statement.file->path().string());
  return found == index.end() ? std::vector<const Statement*>{} : found->second;
}

const std::vector<const Statement*>& Statements::assignments(const std::string& variable) const {
  static const std::vector<const Statement*> none;
  const auto found = by_variable_.find(variable);
  return found == by_variable_.end() ? none : found->second;
}

}  // namespace cuweld::repair
