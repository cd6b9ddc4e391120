#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/defaults.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::misspelt_name {
namespace {

constexpr std::string_view explanation = R"(
CMake lets a project invent variables and properties, so it silently accepts
`CUDA_SEPERABLE_COMPILATION` or `CMAKE_CUDA_ARCHITECTURE`, and nothing ever reads them. The same
goes for a property with the `CMAKE_` prefix of its variable, and for a variable without it.

This is reported for a name that is close to one of CMake's, and that none of the project's code
reads.

## How to fix

Correct the name. The property is `CUDA_ARCHITECTURES`, and the variable that initialises it for
later targets is `CMAKE_CUDA_ARCHITECTURES`.
)";

using Names = std::vector<std::string>;

// Each of these is initialised by a variable with the prefix CMAKE_.
const Names& properties() {
  static const Names names = {"CUDA_ARCHITECTURES",
                              "CUDA_SEPARABLE_COMPILATION",
                              "CUDA_RESOLVE_DEVICE_SYMBOLS",
                              "CUDA_RUNTIME_LIBRARY",
                              "CUDA_STANDARD",
                              "CUDA_STANDARD_REQUIRED",
                              "CUDA_EXTENSIONS",
                              "CUDA_VISIBILITY_PRESET",
                              "POSITION_INDEPENDENT_CODE",
                              "INTERPROCEDURAL_OPTIMIZATION",
                              "WINDOWS_EXPORT_ALL_SYMBOLS"};
  return names;
}

const Names& variables() {
  static const Names names = [] {
    Names all = {"CMAKE_CUDA_FLAGS",           "CMAKE_CUDA_FLAGS_DEBUG",
                 "CMAKE_CUDA_FLAGS_RELEASE",   "CMAKE_CUDA_COMPILER",
                 "CMAKE_CUDA_HOST_COMPILER",   "CUDA_NVCC_FLAGS",
                 "CUDA_SEPARABLE_COMPILATION", "CUDA_LINK_LIBRARIES_KEYWORD"};
    for (const std::string& property : properties()) all.push_back("CMAKE_" + property);
    return all;
  }();
  return names;
}

// Corrects common wrong names that are too far from the right one for the edit distance to find.
std::string correct_common_mistake(std::string name) {
  for (const auto& [wrong, right] :
       std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"CUDA_ARCH", "CUDA_ARCHITECTURES"},
           {"CUDA_ARCHS", "CUDA_ARCHITECTURES"},
           {"CUDA_SEPARABLE_COMPILE", "CUDA_SEPARABLE_COMPILATION"},
           {"CUDA_SEPARATE_COMPILATION", "CUDA_SEPARABLE_COMPILATION"},
           {"CUDA_RESOLVE_SYMBOLS", "CUDA_RESOLVE_DEVICE_SYMBOLS"},
           {"CUDA_CXX_STANDARD", "CUDA_STANDARD"},
           {"NVCC_FLAGS", "CUDA_FLAGS"},
           {"CUDA_NVCC_FLAGS", "CUDA_FLAGS"}}) {
    if (name == wrong) return std::string(right);
  }
  return name;
}

// The name that was meant. Empty if this one is correct, or is unlike any of CMake's.
std::string intended_name(const std::string& name, bool is_variable) {
  const Names& known = is_variable ? variables() : properties();
  const std::string upper = os::upper_case(name);
  const bool prefixed = upper.starts_with("CMAKE_");
  if (name.size() < 9 || name.size() > 40 || os::has(known, name) ||
      (is_variable && !prefixed && name != upper))
    return {};
  const std::string bare = upper.substr(prefixed ? 6 : 0);
  const Names spellings = !is_variable ? Names{correct_common_mistake(bare)}
                          : prefixed
                              ? Names{"CMAKE_" + correct_common_mistake(bare)}
                              : Names{bare, os::has(properties(), bare) ? "CMAKE_" + bare : ""};
  // CMAKE_C_STANDARD and CMAKE_CXX_FLAGS are real variables, although their names are close.
  if (os::starts_with_one_of(bare, {"C_", "CXX_", "HIP_"})) return {};
  for (const std::string& spelling : spellings) {
    const auto best = std::ranges::min_element(
        known, {}, [&](const std::string& each) { return os::edit_distance(spelling, each); });
    if (os::edit_distance(spelling, *best) <= 2) return *best;
  }
  return {};
}

// CUDA_SEPARABLE_COMPILATION is a variable of FindCUDA. Other projects need the CMAKE_ prefix.
std::string variable_for_project(const Project& project, const std::string& variable) {
  return variable == "CUDA_SEPARABLE_COMPILATION" && !uses_findcuda(project) ? "CMAKE_" + variable
                                                                             : variable;
}

// Once corrected, the setting takes effect, so it must not override a value from the user.
Edits correct_name(const Project& project, const Mention& name, const std::string& meant,
                   bool is_variable) {
  if (is_variable && name.call->command == "set" && meant.starts_with("CMAKE_") &&
      !os::contains(meant, "FLAGS")) {
    return rename_assignment(project, *name.call, meant);
  }
  if (!is_variable &&
      os::is_one_of(meant, {"CUDA_ARCHITECTURES", "CUDA_STANDARD", "CUDA_RUNTIME_LIBRARY"})) {
    return unless_user_sets(project, name.call, "CMAKE_" + meant, replace(name, meant));
  }
  return replace(name, meant);
}

void diagnose_name(const Project& project, const Call& call, std::size_t index,
                   const std::string& meant, const Targets& targets, Diagnoses& diagnoses) {
  const Mention name = argument_of(call, index);
  const bool is_variable = index < 2 && !call.command.starts_with("set_");
  Diagnosis& diagnosis = diagnoses.emplace_back();
  diagnosis.place = place_of(name);
  diagnosis.message = fmt::format("CMake has no {} {}, so this does nothing",
                                  is_variable ? "variable" : "property", call.arguments[index]);
  diagnosis.help = fmt::format("did you mean {}?", meant);
  Setting setting{
      .call = &call, .name = meant, .property = meant.substr(meant.starts_with("CMAKE_") ? 6 : 0)};
  for (const Word& word : assigned_words(call)) {
    append(setting.flags, flags_of(arguments_in(word.text)));
  }
  relate_affected_targets(project, setting, targets, "this target does not get it", diagnosis);
  const bool unread =
      !is_variable && meant.starts_with("CUDA_") && !targets.empty() && targets[0]->by_findcuda();
  if (!unread)
    diagnosis.add_fix("write " + meant, {correct_name(project, name, meant, is_variable)});
}

void check_variable(const Project& project, const Call& call,
                    std::map<std::string, std::string>& intended_names, Diagnoses& diagnoses) {
  const std::string name = project::Variables::assigned_by(call);
  const auto [known, is_new] = intended_names.try_emplace(name);
  if (is_new) known->second = variable_for_project(project, intended_name(name, true));
  if (is_new && !known->second.empty() && is_read(project, name, false)) known->second.clear();
  const std::size_t index = call.command == "set" ? 0 : 1;
  if (known->second.empty() || assigned_words(call).empty() || call.arguments[index] != name)
    return;
  // Setting both does no harm.
  const auto real = project.variables().at_end_of(*call.directory, known->second);
  if (real && os::contains(real->text, assigned_words(call).back().text) && real->set_by &&
      real->set_by->own())
    return;
  const Targets targets = filter(project.targets(), [&](const Target* target) {
    return call.directory->contains(target->directory()) &&
           std::ranges::any_of(target->compiles, &Compile::is_cuda);
  });
  diagnose_name(project, call, index, known->second, targets, diagnoses);
}

// Whether the project reads the property, or defines it as one of its own.
bool is_own_property(const Project& project, const std::string& name) {
  return any_own_command(project, [&](const auto&, const listfile::Command& command) {
    if (os::starts_with_one_of(command.name, {"get_", "define_"}) && command.find(name))
      return true;
    return std::ranges::any_of(command.arguments, [&](const listfile::Argument& argument) {
      return os::contains(argument.text, "TARGET_PROPERTY:") &&
             os::contains(argument.text, name + ">");
    });
  });
}

void check_properties(const Project& project, const Call& call, Diagnoses& diagnoses) {
  const bool is_single = call.command == "set_property";
  const auto keyword = std::ranges::find(call.arguments, is_single ? "PROPERTY" : "PROPERTIES");
  if (keyword == call.arguments.end() || (is_single && call.arguments[0] != "TARGET")) return;
  const auto first = static_cast<std::size_t>(keyword - call.arguments.begin()) + 1;
  for (std::size_t index = first;
       index + 1 < call.arguments.size() && (index == first || !is_single); index += 2) {
    const std::string meant = intended_name(call.arguments[index], false);
    if (meant.empty() || is_own_property(project, call.arguments[index])) continue;
    Targets targets;
    for (const Word& word : call.words()) {
      const Target* target = word.argument < first ? project.target(word.text) : nullptr;
      const Value* real = target ? target->property(meant) : nullptr;
      if (target && (!real || real->text != call.arguments[index + 1])) targets.push_back(target);
    }
    if (!targets.empty()) diagnose_name(project, call, index, meant, targets, diagnoses);
  }
}

Diagnoses check(const Context& context) {
  Diagnoses diagnoses;
  std::map<std::string, std::string> intended_names;
  for (const Call& call : context.project.trace().calls()) {
    if (!call.own()) continue;
    if (os::is_one_of(call.command, {"set", "list", "string"}))
      check_variable(context.project, call, intended_names, diagnoses);
    if (os::is_one_of(call.command, {"set_property", "set_target_properties"}))
      check_properties(context.project, call, diagnoses);
  }
  return diagnoses;
}

}  // namespace

extern constexpr Rule rule{
    .name = "misspelt-name",
    .summary = "A variable or property has nearly the name of one of CMake's",
    .explanation = explanation,
    .check = check,
    .absorbs = missing_setting_rules,
};

}  // namespace cuweld::diagnose::rules::misspelt_name
