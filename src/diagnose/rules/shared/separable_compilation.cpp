#include "diagnose/rules/shared/separable_compilation.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/flags.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/settings.h"

namespace cuweld::diagnose {
namespace {

std::vector<Edits> make_separable_for_findcuda(const Project& project, const Target& target) {
  std::vector<Edits> parts{insert_before(target.created_by, "set(CUDA_SEPARABLE_COMPILATION ON)")};
  // FindCUDA does not pass -fPIC to the device link of a shared library.
  if (target.is_shared()) parts.push_back(add_cuda_flag(target, "-Xcompiler=-fPIC"));
  for (const IneffectiveSetting& ineffective :
       ineffective_settings(project, target, separable_property)) {
    const Mention& name = ineffective.name;
    if (!name.literal || name.argument == &name.call->written()->arguments.back()) continue;
    const listfile::Argument& value = name.argument[1];
    parts.push_back(remove_flag({name.call, &value, value.inside, true}));
  }
  return parts;
}

}  // namespace

std::vector<Edits> make_separable(const Project& project, const Target& target) {
  if (target.by_findcuda()) return make_separable_for_findcuda(project, target);
  if (std::ranges::any_of(target.compiles, &Compile::custom)) return {Edits{}};
  std::vector<Edits> parts{turn_on(project, target, separable_property)};
  // To decide whether a target needs a device link, CMake looks at its static libraries but not at
  // its object libraries.
  for (const Target* holder : project.targets()) {
    if (target.type == TargetType::object_library && !holder->is_on(separable_property) &&
        os::has(holder->inputs, &target)) {
      parts.push_back(turn_on(project, *holder, separable_property));
    }
  }
  return parts;
}

void suggest_separable(Diagnosis& diagnosis, const Project& project, const Targets& targets) {
  const Target& first = *targets.front();
  diagnosis.place = place_of(first);
  std::vector<std::string> names;
  std::vector<Edits> parts;
  for (const Target* target : targets) {
    for (const IneffectiveSetting& ineffective :
         ineffective_settings(project, *target, separable_property)) {
      diagnosis.relate(place_of(ineffective.name), ineffective.reason);
    }
    diagnosis.relate(*target, fmt::format("`{}` is not separable either", target->name));
    names.push_back(target->name);
    append(parts, make_separable(project, *target));
  }
  diagnosis.help = first.by_findcuda()
                       ? fmt::format("put `set({} ON)` before the call that creates `{}`",
                                     separable_property, first.name)
                       : fmt::format("set_target_properties({} PROPERTIES {} ON)",
                                     fmt::join(names, " "), separable_property);
  diagnosis.add_fix(
      fmt::format("turn on separable compilation for `{}`", fmt::join(names, "` and `")), parts);
}

Targets whole_program_targets(const Compiles& compiles) {
  Targets targets;
  for (const Compile* compile : compiles) {
    if (compile->target && !is_relocatable(*compile) && !os::has(targets, compile->target)) {
      targets.push_back(compile->target);
    }
  }
  return targets;
}

}  // namespace cuweld::diagnose
