#include "launcher/keys/environment.h"

#include <filesystem>

#include "nvcc/invocation.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

std::string name_in(std::string_view variable) {
  return std::string(variable.substr(0, variable.find('=')));
}

std::vector<std::string> variables_where(bool (*is_wanted)(std::string_view name)) {
  std::vector<std::string> variables;
  for (const std::string_view variable : os::whole_environment()) {
    if (is_wanted(name_in(variable))) variables.emplace_back(variable);
  }
  std::ranges::sort(variables);
  return variables;
}

bool asks_for_another_file(std::string_view name) {
  return os::is_one_of(name, {"DEPENDENCIES_OUTPUT", "DUMP_KNOBS_TO_FILE", "SUNPRO_DEPENDENCIES"});
}

// The names come from tracing the calls of getenv() in GCC, and the prefixes cover similar ones.
// PATH is left out, as the manifest has the programs that are found through it.
bool is_read_by_compilers(std::string_view name) {
  return nvcc::is_read_by_toolkit(name) || asks_for_another_file(name) ||
         name.ends_with("_INCLUDE_PATH") || os::starts_with_one_of(name, {"CCC_", "GCC_"}) ||
         os::is_one_of(name, {"BINUTILS_ROOT", "COMPILER_PATH", "CPATH", "G++_ROOT",
                              "LD_LIBRARY_PATH", "LD_PRELOAD", "LIBRARY_PATH"});
}

std::string with_portable_paths(std::string_view variable, const BaseDirs& base_dirs) {
  std::string portable = name_in(variable) + '=';
  for (std::size_t begin = portable.size(); begin <= variable.size();) {
    const std::size_t end = std::min(variable.find(':', begin), variable.size());
    portable += base_dirs.portable_path(std::string(variable.substr(begin, end - begin))) + ':';
    begin = end + 1;
  }
  return portable;
}

// A value may be a secret, so only paths, architectures and the names of macros and flags are kept.
std::string name_for_record(const nvcc::Option& option) {
  std::string shown;
  if (option.is_path || option.names_architectures()) {
    shown = option.value;
  } else if (option.name.ends_with("define-macro") || option.value.starts_with('-')) {
    shown = option.value.substr(0, option.value.find_first_of("= "));
  }
  if (!option.spec || shown.empty() ||
      !(option.value_is_next_word || option.word.ends_with(option.value)))
    return option.spelling();
  // After a comma come further macros or flags, any of which may be the one that changed.
  return option.before_value() + shown +
         (os::contains(option.value.substr(shown.size()), ",") ? ",..." : "");
}

}  // namespace

std::vector<std::string> toolkit_variables() { return variables_where(nvcc::is_read_by_toolkit); }

std::vector<std::string> locale_variables() {
  return variables_where(
      [](std::string_view name) { return os::starts_with_one_of(name, {"LANG", "LC_"}); });
}

std::vector<std::string> compiler_variables(const BaseDirs& base_dirs) {
  std::vector<std::string> variables = variables_where(is_read_by_compilers);
  for (std::string& variable : variables) {
    const std::string name = name_in(variable);
    if (asks_for_another_file(name)) throw nvcc::UnsupportedCommand("the variable " + name);
    if (name.ends_with("PATH")) variable = with_portable_paths(variable, base_dirs);
  }
  return variables;
}

bool has_two_working_directories() {
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::current_path();
  const std::string pwd = os::environment("PWD").value_or("");
  return pwd != real.native() && std::filesystem::equivalent(pwd, real, ignored);
}

std::string working_directory() {
  return has_two_working_directories() ? *os::environment("PWD")
                                       : std::filesystem::current_path().native();
}

cache::Key key_of_working_directory() {
  return cache::key_of(std::filesystem::current_path().native(), working_directory());
}

std::vector<Dependency> dependencies_on(const std::vector<nvcc::Option>& options,
                                        const std::vector<std::string>& variables) {
  std::vector<Dependency> dependencies;
  std::string order;
  for (const nvcc::Option& option : options) {
    order += cache::encode(option.before_value(), option.value);
    if (option.is_input()) continue;
    dependencies.push_back(
        {Dependency::Kind::setting, "the flag " + name_for_record(option), os::hash(option.value)});
  }
  for (const std::string& variable : variables) {
    dependencies.push_back(
        {Dependency::Kind::setting, "the variable " + name_in(variable), os::hash(variable)});
  }
  dependencies.push_back(
      {Dependency::Kind::context, "the order or the spelling of the arguments", os::hash(order)});
  return dependencies;
}

}  // namespace cuweld::launcher
