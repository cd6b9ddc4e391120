#include "project/project.h"

#include <algorithm>
#include <set>

#include "os/text.h"
#include "project/paths.h"

namespace cuweld::project {
namespace {

template <typename Map, typename Key>
typename Map::mapped_type pointer_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

void add_words(std::vector<Word>& words, const std::optional<Value>& value) {
  if (value) words.insert(words.end(), value->words.begin(), value->words.end());
}

void add_words(std::vector<Word>& words, const Properties& properties, const std::string& name) {
  if (const Value* value = find(properties, name)) {
    words.insert(words.end(), value->words.begin(), value->words.end());
  }
}

// Commands such as add_definitions() also apply to the targets that their directory already has.
void add_directory_words(std::vector<Word>& words, const Trace& trace, const Target& target,
                         std::string_view command) {
  for (const Call* call : trace.calls(command)) {
    if (call->directory == &target.directory() ||
        (call->index < target.created_by->index && call->directory->contains(target.directory()))) {
      std::ranges::move(call->words(), std::back_inserter(words));
    }
  }
}

void add_variable_words(std::vector<Word>& words, const Project& project, const Target& target,
                        const std::string& name) {
  for (const std::string& each : {name, name + "_" + os::upper_case(project.configuration())}) {
    add_words(words, project.variables().at_end_of(target.directory(), each));
  }
}

// The names that an item of LINK_LIBRARIES may stand for, such as `a` for $<BUILD_INTERFACE:a>.
std::vector<std::string> names_in(const std::string& item) {
  if (item.starts_with("$<LINK_ONLY:") || item.starts_with("$<INSTALL_INTERFACE:")) return {};
  std::vector<std::string> names = os::split(os::replace_all(item, "::", "\n"), "$<>:,;");
  for (std::string& name : names) name = os::replace_all(name, "\n", "::");
  return names;
}

}  // namespace

const Compile* Project::compile_of(const buildlog::Message& message) const {
  if (!message.output.empty()) {
    return pointer_at(data_.compiles_by_output, resolved(message.output, run().build));
  }
  // Neither Make nor a custom command names the step that gave a warning.
  if (message.tool == buildlog::Tool::cmake || message.file.empty()) return nullptr;
  const std::string& outermost = message.stack.empty() ? message.file : message.stack.back().file;
  const auto found =
      std::ranges::find(compiles(), resolved(outermost, run().build), &Compile::source);
  return found == compiles().end() ? nullptr : &*found;
}

const Target* Project::target_of(const buildlog::Message& message) const {
  const auto output = resolved(message.output, run().build);
  if (const Target* target = pointer_at(data_.targets_by_output, output)) return target;
  const Compile* compile = compile_of(message);
  return compile ? compile->target : nullptr;
}

const Call* Project::custom_command_of(const buildlog::Message& message) const {
  return pointer_at(data_.custom_commands_by_output, resolved(message.output, run().build));
}

std::filesystem::path Project::file_of(const buildlog::Message& message) const {
  if (message.file.empty()) return {};
  if (message.tool == buildlog::Tool::cmake) return resolved(message.file, run().source);
  const Compile* compile = compile_of(message);
  return resolved(message.file, compile ? compile->directory : run().build);
}

bool Project::owns(const std::filesystem::path& file) const {
  return is_project_file(file.lexically_normal(), run().source, run().build);
}

LineSet Project::executed_lines() const {
  std::set<std::pair<const Script*, int>> seen;
  LineSet lines;
  for (const Call& call : trace().calls()) {
    if (!call.own() || !seen.emplace(call.script, call.line).second) continue;
    lines.emplace(call.script->path().lexically_relative(run().source), call.line);
  }
  return lines;
}

const Call* Project::enabled_by(const Directory& directory, std::string_view language) const {
  const auto found = data_.enabled_languages.find(&directory);
  return found == data_.enabled_languages.end() ? nullptr : pointer_at(found->second, language);
}

const Target* Project::target(std::string_view name) const {
  return pointer_at(data_.targets_by_name, name);
}

std::vector<const Target*> Project::used_by(const Target& target) const {
  std::vector<const Target*> used{&target};
  std::set<const Target*> seen{&target};
  for (std::size_t i = 0; i < used.size(); ++i) {
    std::vector<Word> items;
    add_words(items, used[i]->properties, i == 0 ? "LINK_LIBRARIES" : "INTERFACE_LINK_LIBRARIES");
    for (const Word& item : items) {
      for (const std::string& name : names_in(item.text)) {
        const Target* library = this->target(name);
        if (library && seen.insert(library).second) used.push_back(library);
      }
    }
  }
  used.erase(used.begin());
  return used;
}

std::vector<Word> Project::flag_words(const Target& target, std::string_view language) const {
  std::vector<Word> words;
  add_variable_words(words, *this, target, "CMAKE_" + std::string(language) + "_FLAGS");
  add_directory_words(words, trace(), target, "add_definitions");
  add_directory_words(words, trace(), target, "include_directories");
  add_words(words, target.properties, "COMPILE_FLAGS");
  const std::vector<const Target*> used = used_by(target);
  for (const std::string name : {"COMPILE_OPTIONS", "COMPILE_DEFINITIONS", "INCLUDE_DIRECTORIES"}) {
    add_words(words, target.properties, name);
    for (const Target* library : used) add_words(words, library->properties, "INTERFACE_" + name);
  }
  return words;
}

std::vector<Word> Project::flag_words(const Compile& compile) const {
  std::vector<Word> words;
  if (!compile.custom) {
    if (compile.target) words = flag_words(*compile.target, compile.language);
    if (const auto own = source_properties().find(compile.source);
        own != source_properties().end()) {
      for (const char* name : {"COMPILE_FLAGS", "COMPILE_OPTIONS", "COMPILE_DEFINITIONS"}) {
        add_words(words, own->second, name);
      }
    }
    return words;
  }
  const Call* call = compile.by_findcuda ? compile.custom->own_call() : compile.custom;
  if (!call) return words;
  words = call->words();
  if (!compile.by_findcuda) return words;

  // FindCUDA reads its variables when it is called.
  const std::string suffix =
      "_" + os::upper_case(configuration().empty() ? "Debug" : configuration());
  for (const std::string name : {"CUDA_NVCC_FLAGS", "CMAKE_CXX_FLAGS"}) {
    add_words(words, variables().before(*call, name));
    add_words(words, variables().before(*call, name + suffix));
  }
  if (compile.target) add_directory_words(words, trace(), *compile.target, "add_definitions");
  return words;
}

std::vector<Word> Project::link_words(const Target& target) const {
  std::vector<Word> words;
  const char* kind = target.type == TargetType::executable       ? "EXE"
                     : target.type == TargetType::module_library ? "MODULE"
                                                                 : "SHARED";
  add_variable_words(words, *this, target, std::string("CMAKE_") + kind + "_LINKER_FLAGS");
  add_variable_words(words, *this, target, "CMAKE_CXX_FLAGS");
  add_variable_words(words, *this, target, "CMAKE_CUDA_FLAGS");
  add_words(words, target.properties, "LINK_FLAGS");
  const std::vector<const Target*> used = used_by(target);
  for (const std::string name : {"LINK_OPTIONS", "LINK_DIRECTORIES", "LINK_LIBRARIES"}) {
    add_words(words, target.properties, name);
    for (const Target* library : used) add_words(words, library->properties, "INTERFACE_" + name);
  }
  for (const Target* library : used) add_words(words, library->properties, "IMPORTED_LOCATION");
  // The private dependencies of a static library are linked along with it.
  for (const Target* input : target.inputs) {
    if (!input->is_shared()) add_words(words, input->properties, "LINK_LIBRARIES");
  }
  return words;
}

std::vector<OriginChain> Project::origins(const Compile& compile, std::string_view token) const {
  return project::origins(variables(), flag_words(compile), token);
}

}  // namespace cuweld::project
