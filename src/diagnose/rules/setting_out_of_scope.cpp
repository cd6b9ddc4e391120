#include <fmt/format.h>

#include <algorithm>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/edits/defaults.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::setting_out_of_scope {
namespace {

constexpr std::string_view explanation = R"(
A variable lives in the directory or function that sets it, and in those that are entered from
there. `CMAKE_CUDA_FLAGS` set in a subdirectory does nothing for its parent or its siblings. Set in
a function it does nothing at all, not even for that function's targets, because flags are read when
the directory ends.

This is reported when no target can see the setting, or when one that cannot fails without it.

## How to fix

Set the variable in a directory above the targets, turn the function into a macro, or pass the value
to the parent scope:

```cmake
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} --extended-lambda" PARENT_SCOPE)
```
)";

bool is_passed_to_parent(const Project& project, const Setting& setting) {
  return std::ranges::any_of(project.variables().assignments(setting.name), [&](const Call* call) {
    return call->scope == setting.call->scope && call->index >= setting.call->index &&
           (os::has(call->arguments, "PARENT_SCOPE") || os::has(call->arguments, "CACHE"));
  });
}

bool sees(const Target& target, const Setting& setting) {
  if (!setting.name.starts_with("CMAKE_CUDA_FLAGS")) return inherits(target, setting);
  return !is_in_function(*setting.call) && setting.call->directory->contains(target.directory());
}

Edits pass_to_parent(const Project& project, const Setting& setting) {
  Edits edits =
      insert_after(setting.call, fmt::format("set({0} \"${{{0}}}\" PARENT_SCOPE)", setting.name));
  if (setting.property.empty() || project.cache().contains(setting.name)) return edits;
  // In the parent scope a value from the user has applied until now, so it must still win.
  return only_if(project, fmt::format("NOT DEFINED CACHE{{{}}}", setting.name), edits);
}

void check_setting(const Project& project, const Setting& setting, Diagnoses& diagnoses) {
  const Call& call = *setting.call;
  if (!call.scope->parent || setting.name == call.command || is_passed_to_parent(project, setting))
    return;
  Targets affected;
  bool has_effect = false;
  for (const Target* target : project.targets()) {
    const bool is_only_late =
        !is_in_function(call) && call.directory->contains(target->directory());
    if (sees(*target, setting) || is_only_late) {
      has_effect = has_effect || is_relevant_to(setting, *target);
    } else if (is_missing_from(setting, *target)) {
      affected.push_back(target);
    }
  }
  if (affected.empty()) return;
  Diagnosis diagnosis{{.place = place_of(variable_argument(call))}};
  relate_affected_targets(project, setting, affected, "this target cannot see it", diagnosis);
  // A subdirectory with its own project() has its own settings, even if no target uses them now.
  const bool is_subproject =
      std::ranges::any_of(project.trace().calls("project"), [&](const Call* each) {
        return each->directory->parent && each->directory->contains(*call.directory);
      });
  if (diagnosis.explains.empty() &&
      (has_effect || is_subproject || setting.language != "CUDA" ||
       (!is_in_function(call) && has_skipped_command(project, call, "add_")) ||
       is_read(project, setting.name, true))) {
    return;
  }
  const bool in_function = is_in_function(call);
  diagnosis.message =
      fmt::format("{} is set in a {}, and does not reach `{}`", setting.name,
                  in_function ? "function" : "subdirectory", affected.front()->name);
  diagnosis.help = in_function ? "set it with PARENT_SCOPE, or make the function a macro"
                               : "set it in a directory above the target";
  const Call* opener = call.scope->opened_by;
  diagnosis.relate(opener, "its scope ends with this call");
  const bool parent_scope_suffices =
      opener && std::ranges::all_of(affected, [&](const Target* target) {
        const bool in_time = target->created_by->index > call.index ||
                             (setting.name.starts_with("CMAKE_CUDA_FLAGS") &&
                              &target->directory() == opener->directory);
        return in_time && opener->directory->contains(target->directory());
      });
  if (parent_scope_suffices) {
    diagnosis.add_fix("also set it with PARENT_SCOPE", {pass_to_parent(project, setting)});
  } else if (!setting.property.empty() && !setting.for_findcuda) {
    diagnosis.add_fix(fmt::format("set {} on `{}`", setting.property, affected.front()->name),
                      {set_default_property(project, *affected.front(), setting.property,
                                            listfile::literal(setting.value))});
  }
  diagnoses.push_back(std::move(diagnosis));
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses;
  for (const auto& settings :
       {inherited_settings(project), flag_settings(project, "CMAKE_CUDA_FLAGS")}) {
    for (const Setting& setting : settings) check_setting(project, setting, diagnoses);
  }
  return diagnoses;
}

}  // namespace

extern constexpr Rule rule{
    .name = "setting-out-of-scope",
    .summary = "A setting is made in a directory or function that its targets cannot see",
    .explanation = explanation,
    .check = check,
    .absorbs = missing_setting_rules,
};

}  // namespace cuweld::diagnose::rules::setting_out_of_scope
