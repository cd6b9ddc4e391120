#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/defaults.h"
#include "diagnose/edits/flags.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::legacy_variable_ignored {
namespace {

constexpr std::string_view explanation = R"(
FindCUDA and CMake's own CUDA language share no settings. `CUDA_NVCC_FLAGS`,
`CUDA_SEPARABLE_COMPILATION`, `CUDA_HOST_COMPILER` and `cuda_include_directories` are read only by
`cuda_add_library` and FindCUDA's other macros, and do nothing for `add_library` and
`add_executable`. The other way round, FindCUDA's macros never read `CMAKE_CUDA_FLAGS`. CMake gives
no warning, so a half-converted project builds without its definitions and optimisations.

## How to fix

| FindCUDA | The CUDA language |
| --- | --- |
| `list(APPEND CUDA_NVCC_FLAGS -a -b)` | `string(APPEND CMAKE_CUDA_FLAGS " -a -b")` |
| `CUDA_SEPARABLE_COMPILATION` | `CMAKE_CUDA_SEPARABLE_COMPILATION` |
| `CUDA_HOST_COMPILER` | `CMAKE_CUDA_HOST_COMPILER`, before CUDA is enabled |
| `cuda_include_directories` | `include_directories` |
)";

bool is_in_scope(const Setting& setting, const Directory& directory) {
  const Call& call = *setting.call;
  return call.directory->contains(directory) || os::has(call.arguments, "PARENT_SCOPE") ||
         os::has(call.arguments, "CACHE");
}

// The targets that ignore a setting because it is for FindCUDA and they are not, or the reverse.
Targets targets_ignoring(const Project& project, Setting setting) {
  setting.for_findcuda = !setting.for_findcuda;
  return filter(project.targets(), [&](const Target* target) {
    return is_in_scope(setting, target->directory()) && is_missing_from(setting, *target);
  });
}

// Whether a setting affects other targets, in this configuration or in branches that were not
// taken.
bool is_used_elsewhere(const Project& project, const Setting& setting) {
  const bool is_used = std::ranges::any_of(project.compiles(), [&](const Compile& compile) {
    const Call* home = compile.target ? compile.target->created_by : compile.custom;
    return compile.is_cuda() && compile.by_findcuda == setting.for_findcuda && home &&
           is_in_scope(setting, *home->directory);
  });
  const bool may_be_used = setting.for_findcuda
                               ? has_skipped_command(project, *setting.call, "cuda_add_") ||
                                     has_skipped_command(project, *setting.call, "cuda_compile")
                               : is_cuda_optional(project);
  return is_used || may_be_used;
}

Diagnosis diagnose_setting(const Project& project, const Setting& setting, const Targets& targets) {
  const Call& call = *setting.call;
  Diagnosis diagnosis{
      {.place = setting.name == call.command ? place_of(call) : place_of(variable_argument(call))}};
  diagnosis.message =
      fmt::format("{} does nothing for `{}`, which FindCUDA {}", setting.name, targets[0]->name,
                  setting.for_findcuda ? "does not compile" : "compiles");
  relate_affected_targets(project, setting, targets, "this target does not read it", diagnosis);
  return diagnosis;
}

// A single assignment is rewritten. If there are several, perhaps in branches that were not taken,
// one line after the last copies the variable.
Edits copy_to_native_flags(const Project& project, const Setting& setting,
                           const std::string& native) {
  const Call* last = setting.call;
  for (const Call* call : own_assignments(project, setting.name)) {
    if (call->scope == last->scope) last = call;
  }
  const listfile::File& file = last->script->syntax();
  const auto written = std::ranges::count_if(
      file.commands(),
      [&](const listfile::Command& command) { return command.find(setting.name); });
  if (written == 1 && last == setting.call && !is_used_elsewhere(project, setting)) {
    if (Edits edits = as_string(*last, native, true); !edits.empty()) return edits;
  }
  while (last && is_in_function(*last)) last = last->scope->opened_by;
  if (!last || !own_command(*last)) return {};
  const listfile::File& home = last->script->syntax();
  const listfile::Command& block = outermost(home, *last->written());
  const std::string code =
      fmt::format(R"(string(JOIN " " {0} "${{{0}}}" ${{{1}}}))", native, setting.name);
  return {listfile::insert_after(
      home, block.name == "macro" ? *last->written() : home.closer_of(block), code)};
}

void check_flags(const Project& project, const std::string& variable, Diagnoses& diagnoses) {
  const std::vector<Setting> settings = flag_settings(project, variable);
  std::map<std::pair<const project::Scope*, std::string>, std::size_t> by_scope;
  for (const Setting& setting : settings) {
    const Targets targets = targets_ignoring(project, setting);
    if (targets.empty() || is_read(project, setting.name, true)) continue;
    Diagnosis diagnosis = diagnose_setting(project, setting, targets);
    if (diagnosis.explains.empty() && is_used_elsewhere(project, setting)) continue;
    const auto [known, is_new] =
        by_scope.try_emplace({setting.call->scope, setting.name}, diagnoses.size());
    if (!is_new) {
      Diagnosis& first = diagnoses[known->second];
      first.relate(diagnosis.place,
                   fmt::format("{} is ignored too", quote_flags({setting.flags[0]})));
      first.severity = std::min(first.severity, diagnosis.severity);
      append(first.explains, diagnosis.explains);
      continue;
    }
    const std::string suffix = setting.name.substr(variable.size());
    if (setting.for_findcuda) {
      diagnosis.help = fmt::format("put {} in CMAKE_CUDA_FLAGS{}, which is a string",
                                   quote_flags(setting.flags), suffix);
      diagnosis.add_fix("give the flags to CMAKE_CUDA_FLAGS" + suffix,
                        {copy_to_native_flags(project, setting, "CMAKE_CUDA_FLAGS" + suffix)});
    } else {
      diagnosis.help = fmt::format("put {} in CUDA_NVCC_FLAGS{}, before the target",
                                   quote_flags(setting.flags), suffix);
      if (targets[0]->created_by->index > settings.back().call->index) {
        diagnosis.add_fix("give the flags to CUDA_NVCC_FLAGS" + suffix,
                          {insert_before(targets[0]->declaration(),
                                         fmt::format("list(APPEND CUDA_NVCC_FLAGS{} ${{{}}})",
                                                     suffix, setting.name))});
      }
    }
    diagnoses.push_back(std::move(diagnosis));
  }
}

// The setting had no effect if nvcc's command line lacks the `expected` flag.
void check_switch(const Project& project, const Call& call, const std::string& name,
                  const Flag& expected, const std::string& native, const Edits& edits,
                  Diagnoses& diagnoses) {
  const Setting setting{
      .call = &call, .name = name, .flags = {expected}, .language = "CUDA", .for_findcuda = true};
  const Targets targets = targets_ignoring(project, setting);
  if (targets.empty() || (name != call.command && is_read(project, name, true))) return;
  Diagnosis diagnosis = diagnose_setting(project, setting, targets);
  if (diagnosis.explains.empty() && is_used_elsewhere(project, setting)) return;
  diagnosis.help = "the CUDA language's counterpart is " + native;
  if (!is_used_elsewhere(project, setting)) diagnosis.add_fix("write " + native, {edits});
  diagnoses.push_back(std::move(diagnosis));
}

void check_switches(const Project& project, Diagnoses& diagnoses) {
  for (const Call* call : own_assignments(project, "CUDA_SEPARABLE_COMPILATION")) {
    if (call->command != "set" || call->arguments.size() < 2 ||
        !project::is_true(call->arguments[1]))
      continue;
    const std::string native = "CMAKE_CUDA_SEPARABLE_COMPILATION";
    check_switch(project, *call, call->arguments[0], {"-rdc=true"}, native,
                 rename_assignment(project, *call, native), diagnoses);
  }
  for (const Call* call : own_assignments(project, "CUDA_HOST_COMPILER")) {
    if (call->arguments.size() < 2 || call->arguments[1] == project.tools().cxx_compiler) continue;
    const std::string native = "CMAKE_CUDA_HOST_COMPILER";
    check_switch(project, *call, call->arguments[0], {"-ccbin"}, native,
                 rename_assignment(project, *call, native), diagnoses);
  }
  for (const Call* call : project.trace().calls("cuda_include_directories")) {
    if (!own_command(*call)) continue;
    for (const Word& word : call->words()) {
      const std::string directory =
          (call->directory->source() / word.text / "").lexically_normal().parent_path().string();
      if (directory.starts_with(project.tools().toolkit_root.string())) continue;
      check_switch(
          project, *call, call->command, {"-I", directory}, "include_directories",
          {listfile::rename(call->script->syntax(), *call->written(), "include_directories")},
          diagnoses);
    }
  }
}

Diagnoses check(const Context& context) {
  Diagnoses diagnoses;
  check_flags(context.project, "CUDA_NVCC_FLAGS", diagnoses);
  check_flags(context.project, "CMAKE_CUDA_FLAGS", diagnoses);
  check_switches(context.project, diagnoses);
  return diagnoses;
}

}  // namespace

extern constexpr Rule rule{
    .name = "legacy-variable-ignored",
    .summary =
        "A FindCUDA setting is made for targets that FindCUDA does not build, or the reverse",
    .explanation = explanation,
    .check = check,
    .absorbs = missing_setting_rules,
};

}  // namespace cuweld::diagnose::rules::legacy_variable_ignored
