#include <fmt/format.h>

#include <algorithm>

#include "diagnose/calls.h"
#include "diagnose/rule.h"
#include "diagnose/settings.h"
#include "diagnose/user_values.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::legacy_variable_ignored {
namespace {

constexpr std::string_view explanation = R"(
FindCUDA and CMake's own CUDA language share no settings. `CUDA_NVCC_FLAGS`,
`CUDA_SEPARABLE_COMPILATION`, `CUDA_HOST_COMPILER` and `cuda_include_directories` are read only by
`cuda_add_library` and its kin, and do nothing for `add_library` and `add_executable`. The other way
round, FindCUDA's macros never read `CMAKE_CUDA_FLAGS`. Neither says a word, so a half-converted
project builds without its definitions and optimisations.

## Cure

| FindCUDA | The CUDA language |
| --- | --- |
| `list(APPEND CUDA_NVCC_FLAGS -a -b)` | `string(APPEND CMAKE_CUDA_FLAGS " -a -b")` |
| `CUDA_SEPARABLE_COMPILATION` | `CMAKE_CUDA_SEPARABLE_COMPILATION` |
| `CUDA_HOST_COMPILER` | `CMAKE_CUDA_HOST_COMPILER`, before CUDA is enabled |
| `cuda_include_directories` | `include_directories` |
)";

using project::Call;
using project::Target;

bool reaches(const Setting& setting, const project::Directory& directory) {
  const Call& call = *setting.call;
  return call.directory->contains(directory) || os::has(call.arguments, "PARENT_SCOPE") ||
         os::has(call.arguments, "CACHE");
}

// The targets that would have a setting if they were built the other way.
std::vector<const Target*> deaf_targets(const project::Project& project, Setting setting) {
  setting.for_findcuda = !setting.for_findcuda;
  std::vector<const Target*> targets;
  for (const Target* target : project.targets()) {
    if (reaches(setting, target->directory()) && misses(setting, *target))
      targets.push_back(target);
  }
  return targets;
}

// Whether a setting serves other targets, here or in branches that were not taken.
bool has_use(const project::Project& project, const Setting& setting) {
  const bool serves = std::ranges::any_of(project.compiles(), [&](const project::Compile& compile) {
    const Call* home = compile.target ? compile.target->created_by : compile.custom;
    return compile.is_cuda() && compile.by_findcuda == setting.for_findcuda && home &&
           reaches(setting, *home->directory);
  });
  const bool dormant = setting.for_findcuda
                           ? has_dormant_command(project, *setting.call, "cuda_add_") ||
                                 has_dormant_command(project, *setting.call, "cuda_compile")
                           : is_cuda_optional(project);
  return serves || dormant;
}

Diagnosis report_setting(const project::Project& project, const Setting& setting,
                         const std::vector<const Target*>& targets) {
  const Call& call = *setting.call;
  Diagnosis diagnosis;
  diagnosis.place = setting.name == call.command
                        ? place_of(call)
                        : place_of(argument_of(call, call.command == "set" ? 0 : 1));
  diagnosis.message = fmt::format("{} does nothing for `{}`, which FindCUDA does not compile",
                                  setting.name, targets[0]->name);
  if (!setting.for_findcuda)
    diagnosis.message = fmt::format("{} does nothing for `{}`, which FindCUDA compiles",
                                    setting.name, targets[0]->name);
  relate_missed(project, setting, targets, "this target does not read it", diagnosis);
  return diagnosis;
}

// A lone assignment is rewritten. Several, perhaps in branches not taken, are handed over at once.
Edits hand_over(const project::Project& project, const Setting& setting,
                const std::string& native) {
  const Call* last = setting.call;
  for (const Call* call : own_assignments(project, setting.name)) {
    if (call->scope == last->scope) last = call;
  }
  const listfile::File& file = last->script->syntax();
  const auto written = std::ranges::count_if(
      file.commands(),
      [&](const listfile::Command& command) { return command.find(setting.name); });
  if (written == 1 && last == setting.call && !has_use(project, setting)) {
    if (Edits edits = as_string(*last, native, true); !edits.empty()) return edits;
  }
  while (last && is_in_function(*last)) last = last->scope->opened_by;
  if (!last || !last->own() || !last->written()) return {};
  const listfile::File& home = last->script->syntax();
  const listfile::Command& block = outermost(home, *last->written());
  const std::string code =
      fmt::format(R"(string(JOIN " " {0} "${{{0}}}" ${{{1}}}))", native, setting.name);
  return {listfile::insert_after(
      home, block.name == "macro" ? *last->written() : home.closer_of(block), code)};
}

void check_flags(const project::Project& project, const std::string& variable,
                 std::vector<Diagnosis>& diagnoses) {
  const std::vector<Setting> settings = flag_settings(project, variable);
  std::map<std::pair<const project::Scope*, std::string>, std::size_t> by_scope;
  for (const Setting& setting : settings) {
    const std::vector<const Target*> targets = deaf_targets(project, setting);
    if (targets.empty() || is_read(project, setting.name, true)) continue;
    Diagnosis diagnosis = report_setting(project, setting, targets);
    if (diagnosis.explains.empty() && has_use(project, setting)) continue;
    const auto [known, is_new] =
        by_scope.try_emplace({setting.call->scope, setting.name}, diagnoses.size());
    if (!is_new) {
      Diagnosis& first = diagnoses[known->second];
      first.relate(diagnosis.place, fmt::format("{} is lost too", listed({setting.flags[0]})));
      first.severity = std::min(first.severity, diagnosis.severity);
      first.explains.insert(first.explains.end(), diagnosis.explains.begin(),
                            diagnosis.explains.end());
      continue;
    }
    const std::string suffix = setting.name.substr(variable.size());
    if (setting.for_findcuda) {
      diagnosis.help = fmt::format("put {} in CMAKE_CUDA_FLAGS{}, which is a string",
                                   listed(setting.flags), suffix);
      offer(diagnosis, "give the flags to CMAKE_CUDA_FLAGS" + suffix,
            {hand_over(project, setting, "CMAKE_CUDA_FLAGS" + suffix)});
    } else {
      diagnosis.help = fmt::format("put {} in CUDA_NVCC_FLAGS{}, before the target",
                                   listed(setting.flags), suffix);
      if (targets[0]->created_by->index > settings.back().call->index) {
        offer(
            diagnosis, "give the flags to CUDA_NVCC_FLAGS" + suffix,
            {before(targets[0]->declaration(),
                    fmt::format("list(APPEND CUDA_NVCC_FLAGS{} ${{{}}})", suffix, setting.name))});
      }
    }
    diagnoses.push_back(std::move(diagnosis));
  }
}

// `lacks` is the flag whose absence from nvcc's command shows that the setting had no effect.
void check_switch(const project::Project& project, const Call& call, const std::string& name,
                  const Flag& lacks, const std::string& native, const Edits& edits,
                  std::vector<Diagnosis>& diagnoses) {
  const Setting setting{
      .call = &call, .name = name, .flags = {lacks}, .language = "CUDA", .for_findcuda = true};
  const std::vector<const Target*> targets = deaf_targets(project, setting);
  if (targets.empty() || (name != call.command && is_read(project, name, true))) return;
  Diagnosis diagnosis = report_setting(project, setting, targets);
  if (diagnosis.explains.empty() && has_use(project, setting)) return;
  diagnosis.help = "the CUDA language's counterpart is " + native;
  if (!has_use(project, setting)) offer(diagnosis, "write " + native, {edits});
  diagnoses.push_back(std::move(diagnosis));
}

void check_switches(const project::Project& project, std::vector<Diagnosis>& diagnoses) {
  for (const Call* call : own_assignments(project, "CUDA_SEPARABLE_COMPILATION")) {
    if (call->command != "set" || call->arguments.size() < 2 ||
        !project::Value{call->arguments[1]}.is_true())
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
    if (!call->own() || !call->written()) continue;
    for (const project::Word& word : call->words()) {
      const std::string folder =
          (call->directory->source() / word.text / "").lexically_normal().parent_path().string();
      if (folder.starts_with(project.tools().toolkit_root.string())) continue;
      check_switch(
          project, *call, call->command, {"-I", folder}, "include_directories",
          {listfile::rename(call->script->syntax(), *call->written(), "include_directories")},
          diagnoses);
    }
  }
}

std::vector<Diagnosis> check(const Context& context) {
  std::vector<Diagnosis> diagnoses;
  check_flags(context.project, "CUDA_NVCC_FLAGS", diagnoses);
  check_flags(context.project, "CMAKE_CUDA_FLAGS", diagnoses);
  check_switches(context.project, diagnoses);
  return diagnoses;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "legacy-variable-ignored",
      .summary =
          "A FindCUDA setting is made for targets that FindCUDA does not build, or the reverse",
      .explanation = explanation,
      .check = check,
      .absorbs = {"missing-compiler-flag", "cuda-standard-mismatch",
                  "architecture-too-old-for-source"},
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::legacy_variable_ignored
