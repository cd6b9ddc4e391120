#include "migrate/rewrite/survey.h"

#include <algorithm>

#include "migrate/rewrite/included_files.h"
#include "os/shared_files.h"
#include "os/text.h"
#include "project/origin.h"
#include "project/paths.h"

namespace cuweld::migrate {
namespace {

namespace fs = std::filesystem;

std::string first_argument(const listfile::Command& command) {
  return command.arguments.empty() ? "" : command.arguments.front().text;
}

bool is_definition(const listfile::Command& command) {
  return command.name == "macro" || command.name == "function";
}

bool is_load(const listfile::Command& command) {
  const std::string first = first_argument(command);
  return (command.name == "find_package" && first == "CUDA") ||
         (command.name == "include" && fs::path(first).stem() == "FindCUDA");
}

bool is_use_of_findcuda(const listfile::Command& command) {
  return is_load(command) ||
         os::starts_with_one_of(command.name, {"cuda_add_", "cuda_compile", "cuda_wrap_srcs"}) ||
         std::ranges::any_of(command.arguments, [](const listfile::Argument& argument) {
           return argument.text.starts_with("CUDA_NVCC_FLAGS");
         });
}

// A copy may go by any name, so it is also known by the macro at its heart.
bool is_copy_of_a_module(const listfile::File& file) {
  return os::is_one_of(file.path().filename().string(),
                       {"FindCUDA.cmake", "FindCUDAToolkit.cmake"}) ||
         file.path().parent_path().filename() == "FindCUDA" ||
         std::ranges::any_of(file.commands(), [](const listfile::Command& command) {
           return is_definition(command) &&
                  os::lower_case(first_argument(command)) == "cuda_wrap_srcs";
         });
}

Use::Kind kind_of_bare_name(const Statement& statement, std::size_t index) {
  const std::string& command = statement.name();
  const bool assigns_first = command.starts_with("find_") && command != "find_package";
  if (assigns_first || os::is_one_of(command, {"set", "unset", "option", "separate_arguments",
                                               "get_filename_component"})) {
    return index == 0 ? Use::Kind::assignment : Use::Kind::other;
  }
  if (os::is_one_of(command, {"list", "string"})) {
    const bool only_reads = os::is_one_of(statement.text(0), {"GET", "LENGTH", "FIND", "JOIN"});
    return command == "list" && index == 1 && only_reads ? Use::Kind::name : Use::Kind::assignment;
  }
  return os::is_one_of(command, {"if", "elseif", "else", "endif", "while", "endwhile", "foreach",
                                 "mark_as_advanced"})
             ? Use::Kind::name
             : Use::Kind::other;
}

}  // namespace

std::size_t Statement::index_of(const listfile::Argument& argument) const {
  return static_cast<std::size_t>(&argument - arguments().data());
}

std::string_view Statement::text(std::size_t index) const {
  return index < arguments().size() ? std::string_view(arguments()[index].text) : "";
}

bool Statement::is_within(const Statement& block) const {
  return opener && (opener == &block || opener->is_within(block));
}

bool Statement::excludes(const Statement& other) const {
  const Statement* block = opener;
  while (block && !other.is_within(*block)) block = block->opener;
  if (!block) return false;
  const auto [first, last] = std::minmax(command, other.command);
  return std::any_of(first, last, [&](const listfile::Command& between) {
    return between.name.starts_with("else") && between.depth == block->command->depth;
  });
}

bool Use::is_whole_list() const {
  return kind == Kind::reference && argument->kind == listfile::TokenKind::unquoted &&
         argument->span.size() == span.size() + 3;
}

Survey::Survey(const fs::path& folder, const project::Project* project)
    : folder_(fs::canonical(folder)), top_(fs::weakly_canonical(folder_ / "CMakeLists.txt")) {
  read_folder(folder_);
  read_file(top_);
  std::set<fs::path> executed;
  if (project) {
    for (const auto& [name, script] : project->trace().scripts()) {
      if (!script.own()) continue;
      script.syntax();  // It is read on first use, which must come before the copy is edited.
      read_file(*executed.insert(fs::weakly_canonical(script.path())).first);
    }
    for (const project::Call* call : project->trace().calls("configure_file")) {
      if (!call->own() || call->arguments.empty()) continue;
      const fs::path input = fs::weakly_canonical(call->directory->source() / call->arguments[0]);
      if (project::is_within(input, folder_)) templates_[input] = os::try_read(input).value_or("");
    }
  }
  set_aside_separate_projects(executed);
  for (const auto& [path, file] : files_) add_statements(file);
  if (!project::is_within(top_, folder_)) search_outside(top_);
  add_included_files(executed);
  if (project) add_runs(*project);
  add_traced_inclusions();
}

void Survey::read_folder(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& path = entry.path();
    if (entry.is_symlink(ignored) || path.filename().string().starts_with('.')) continue;
    if (entry.is_directory(ignored)) {
      read_folder(path);
    } else if (path.filename() == "CMakeLists.txt" || path.extension() == ".cmake") {
      read_file(path);
    } else if (path.extension() == ".in") {
      templates_[path] = os::try_read(path).value_or("");
    }
  }
}

void Survey::read_file(const fs::path& path) {
  if (files_.contains(path) || !project::is_within(path, folder_)) return;
  listfile::File file(path, os::try_read(path).value_or(""));
  if (is_copy_of_a_module(file)) {
    vendored_.insert(path);
  } else if (file.error()) {
    templates_[path] = file.text();  // Such as config.h.cmake.
  } else {
    files_.emplace(path, std::move(file));
  }
}

// A folder with a project() and a FindCUDA of its own, which no add_subdirectory() may mean.
void Survey::set_aside_separate_projects(const std::set<fs::path>& executed) {
  std::set<fs::path> added;
  std::set<fs::path> loaders;
  std::set<fs::path> projects;
  for (const auto& [path, file] : files_) {
    for (const listfile::Command& command : file.commands()) {
      if (is_load(command)) loaders.insert(path);
      if (command.name == "project" && !executed.contains(path) && path != top_)
        projects.insert(path.parent_path());
      if (command.name != "add_subdirectory") continue;
      added.insert(project::resolved(first_argument(command), "/").filename());
    }
  }
  for (const fs::path& folder : projects) {
    const auto is_inside = [&](const fs::path& file) { return project::is_within(file, folder); };
    if (folder == folder_ || added.contains(folder.filename()) ||
        std::ranges::any_of(executed, is_inside) || std::ranges::none_of(loaders, is_inside)) {
      continue;
    }
    separate_projects_.insert(folder);
    std::erase_if(files_, [&](const auto& entry) { return is_inside(entry.first); });
    std::erase_if(templates_, [&](const auto& entry) { return is_inside(entry.first); });
  }
}

void Survey::add_statements(const listfile::File& file) {
  const std::size_t first = statements_.size();
  for (const listfile::Command& command : file.commands()) {
    Statement& statement = statements_.emplace_back(Statement{&file, &command});
    if (const listfile::Command* opener = file.opener_of(command)) {
      statement.opener = &statements_[first + (opener - file.commands().data())];
    }
    if (is_definition(command)) defined_commands_.insert(os::lower_case(first_argument(command)));
    for (const listfile::Argument& argument : command.arguments) add_uses(statement, argument);
  }
}

// These may be links, or hidden, or have any name. The statements grow meanwhile.
void Survey::add_included_files(const std::set<fs::path>& executed) {
  for (std::size_t i = 0; i != statements_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const Statement& statement = statements_[i];
    for (const fs::path& path : included_files(*this, *statement.file, *statement.command)) {
      if (!project::is_within(path, folder_)) search_outside(path);
      const bool is_new = !files_.contains(path);
      read_file(path);
      const auto file = files_.find(path);
      if (file == files_.end()) continue;
      if (is_new) add_statements(file->second);
      separate_projects_.erase(path.parent_path());
      // Which of the files that ran a variable led to, the trace knows better.
      const bool is_guess = statement.text(0).ends_with('}') && executed.contains(path);
      if (is_guess) continue;
      inclusions_[&statement].push_back({&file->second, statement.name() == "add_subdirectory"});
    }
  }
}

void Survey::search_outside(const fs::path& path) {
  if (!outside_files_.insert(path).second) return;
  const listfile::File file(path, os::try_read(path).value_or(""));
  if (is_copy_of_a_module(file)) return;
  const auto use = std::ranges::find_if(file.commands(), is_use_of_findcuda);
  if (use != file.commands().end()) outside_uses_.push_back({path, use->line});
  for (const listfile::Command& command : file.commands()) {
    for (const fs::path& next : included_files(*this, file, command)) {
      if (!project::is_within(next, folder_)) search_outside(next);
    }
  }
}

void Survey::add_traced_inclusions() {
  for (const Statement& first : statements_) {
    if (first.command != first.file->commands().data()) continue;
    for (const project::Call* run : first.runs) {
      const Statement* caller = run->caller ? statement_of(*run->caller) : nullptr;
      const Inclusion inclusion{first.file, run->script == run->directory->script};
      if (caller && !os::has(inclusions_[caller], inclusion)) {
        inclusions_[caller].push_back(inclusion);
      }
    }
  }
}

void Survey::add_runs(const project::Project& project) {
  std::map<fs::path, std::map<int, Statement*>> by_line;
  for (Statement& each : statements_) by_line[each.file->path()][each.command->line] = &each;
  std::map<const project::Script*, const std::map<int, Statement*>*> lines_of;
  for (const project::Call& call : project.trace().calls()) {
    if (!call.own() || !call.written()) continue;
    auto& lines = lines_of[call.script];
    if (!lines) lines = &by_line[fs::weakly_canonical(call.script->path())];
    if (const auto found = lines->find(call.written()->line); found != lines->end()) {
      found->second->runs.push_back(&call);
      by_run_[&call] = found->second;
    }
  }
}

void Survey::add_uses(const Statement& statement, const listfile::Argument& argument) {
  const std::string_view text = argument.text;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && os::is_name_character(text[end]);) ++end;
    const std::string_view name = text.substr(begin, end - begin);
    if (name.empty()) continue;
    Use::Kind kind = Use::Kind::other;
    if (text.substr(0, begin).ends_with("${") && argument.kind != listfile::TokenKind::bracketed) {
      kind = Use::Kind::reference;
    } else if (name == text) {
      kind = kind_of_bare_name(statement, statement.index_of(argument));
    }
    if (kind == Use::Kind::other && !os::starts_with_one_of(name, {"CUDA", "CMAKE_"})) continue;
    const std::size_t offset = argument.inside.begin;
    uses_[std::string(name)].push_back(
        {kind, &statement, &argument, {offset + begin, offset + end}});
  }
}

Statements Survey::named(std::initializer_list<std::string_view> commands) const {
  Statements found;
  for (const Statement& statement : statements_) {
    if (!os::is_one_of(statement.name(), commands)) continue;
    const bool is_own_command = statement.ran()
                                    ? statement.runs.front()->definition &&
                                          by_run_.contains(statement.runs.front()->definition)
                                    : defined_commands_.contains(statement.name());
    if (!is_own_command) found.push_back(&statement);
  }
  return found;
}

Statements Survey::loads() const {
  Statements found;
  for (const Statement& statement : statements_) {
    if (is_load(*statement.command)) found.push_back(&statement);
  }
  return found;
}

const std::vector<Inclusion>& Survey::inclusions(const Statement& statement) const {
  static const std::vector<Inclusion> none;
  const auto found = inclusions_.find(&statement);
  return found == inclusions_.end() ? none : found->second;
}

bool Survey::may_enable(bool (*is_language)(std::string_view)) const {
  return std::ranges::any_of(named({"project", "enable_language"}), [&](const Statement* each) {
    const std::ptrdiff_t names = each->name() == "project" && !each->arguments().empty() ? 1 : 0;
    return std::any_of(each->arguments().begin() + names, each->arguments().end(),
                       [&](const auto& argument) { return is_language(argument.text); });
  });
}

const project::Call* Survey::run_behind(const project::Call& call) const {
  const project::Call* run = &call;
  while (run && !by_run_.contains(run)) run = run->caller;
  return run;
}

const Statement* Survey::statement_of(const project::Call& call) const {
  const project::Call* run = run_behind(call);
  return run ? by_run_.at(run) : nullptr;
}

const std::vector<Use>& Survey::uses(std::string_view variable) const {
  static const std::vector<Use> none;
  const auto found = uses_.find(variable);
  return found == uses_.end() ? none : found->second;
}

Statements Survey::assignments(std::string_view variable) const {
  Statements found;
  for (const Use& use : uses(variable)) {
    if (use.kind == Use::Kind::assignment) found.push_back(use.statement);
  }
  return found;
}

std::vector<std::string> Survey::variables_starting_with(std::string_view prefix) const {
  std::vector<std::string> names;
  for (auto entry = uses_.lower_bound(prefix);
       entry != uses_.end() && entry->first.starts_with(prefix); ++entry) {
    names.push_back(entry->first);
  }
  return names;
}

bool Survey::is_in_a_template(std::string_view variable) const {
  const std::string name(variable);
  return std::ranges::any_of(templates_, [&](const auto& entry) {
    return std::ranges::any_of(
        std::vector{"@" + name + "@", "${" + name + "}", "cmakedefine " + name,
                    "cmakedefine01 " + name},
        [&](const std::string& form) { return os::contains(entry.second, form); });
  });
}

}  // namespace cuweld::migrate
