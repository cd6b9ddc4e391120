#include <fmt/format.h>

#include <algorithm>

#include "diagnose/calls.h"
#include "diagnose/rule.h"
#include "diagnose/settings.h"
#include "diagnose/user_values.h"
#include "diagnose/versions.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::setting_out_of_scope {
namespace {

constexpr std::string_view explanation = R"(
A variable lives in the directory or function that sets it, and in those that are entered from there.
`CMAKE_CUDA_FLAGS` set in a subdirectory does nothing for its parent or its siblings. Set in a
function it does nothing at all, not even for that function's targets, because flags are read when the
directory ends.

This is reported when no target can see the setting, or when one that cannot fails without it.

## Cure

Set the variable in a directory above the targets, turn the function into a macro, or hand the value
out:

```cmake
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} --extended-lambda" PARENT_SCOPE)
```
)";

using project::Call;
using project::Target;

bool is_handed_out(const project::Project& project, const Setting& setting) {
  return std::ranges::any_of(project.variables().assignments(setting.name), [&](const Call* call) {
    return call->scope == setting.call->scope && call->index >= setting.call->index &&
           (os::has(call->arguments, "PARENT_SCOPE") || os::has(call->arguments, "CACHE"));
  });
}

bool sees(const Target& target, const Setting& setting) {
  if (!setting.name.starts_with("CMAKE_CUDA_FLAGS")) return follows(target, setting);
  return !is_in_function(*setting.call) && setting.call->directory->contains(target.directory());
}

Edits hand_out(const project::Project& project, const Setting& setting) {
  Edits edits =
      after(setting.call, fmt::format("set({0} \"${{{0}}}\" PARENT_SCOPE)", setting.name));
  if (setting.property.empty() || project.cache().contains(setting.name)) return edits;
  // Out there, a value that the user passes has won so far.
  return only_if(project, fmt::format("NOT DEFINED CACHE{{{}}}", setting.name), edits);
}

void check_setting(const project::Project& project, const Setting& setting,
                   std::vector<Diagnosis>& diagnoses) {
  const Call& call = *setting.call;
  if (!call.scope->parent || setting.name == call.command || is_handed_out(project, setting))
    return;
  std::vector<const Target*> missed;
  bool has_effect = false;
  for (const Target* target : project.targets()) {
    const bool is_only_late =
        !is_in_function(call) && call.directory->contains(target->directory());
    if (sees(*target, setting) || is_only_late) {
      has_effect = has_effect || concerns(setting, *target);
    } else if (misses(setting, *target)) {
      missed.push_back(target);
    }
  }
  if (missed.empty()) return;
  Diagnosis diagnosis;
  diagnosis.place = place_of(argument_of(call, call.command == "set" ? 0 : 1));
  relate_missed(project, setting, missed, "this target cannot see it", diagnosis);
  // A part with a project() of its own has its own settings, whatever it builds today.
  const bool is_subproject =
      std::ranges::any_of(project.trace().calls("project"), [&](const Call* each) {
        return each->directory->parent && each->directory->contains(*call.directory);
      });
  if (diagnosis.explains.empty() &&
      (has_effect || is_subproject || setting.language != "CUDA" ||
       (!is_in_function(call) && has_dormant_command(project, call, "add_")) ||
       is_read(project, setting.name, true))) {
    return;
  }
  const bool in_function = is_in_function(call);
  diagnosis.message = fmt::format("{} is set in a {}, and does not reach `{}`", setting.name,
                                  in_function ? "function" : "subdirectory", missed.front()->name);
  diagnosis.help = in_function ? "hand it out with PARENT_SCOPE, or make the function a macro"
                               : "set it in a directory above the target";
  const Call* opener = call.scope->opened_by;
  if (opener) diagnosis.relate(place_of(*opener), "its scope ends with this call");
  const bool parent_serves = opener && std::ranges::all_of(missed, [&](const Target* target) {
                               const bool in_time = target->created_by->index > call.index ||
                                                    (setting.name.starts_with("CMAKE_CUDA_FLAGS") &&
                                                     &target->directory() == opener->directory);
                               return in_time && opener->directory->contains(target->directory());
                             });
  if (parent_serves) {
    offer(diagnosis, "hand it out with PARENT_SCOPE", {hand_out(project, setting)});
  } else if (!setting.property.empty() && !setting.for_findcuda) {
    offer(diagnosis, fmt::format("set {} on `{}`", setting.property, missed.front()->name),
          {set_default_property(project, *missed.front(), setting.property,
                                listfile::literal(setting.value))});
  }
  diagnoses.push_back(std::move(diagnosis));
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  std::vector<Diagnosis> diagnoses;
  for (const auto& settings : {presets(project), flag_settings(project, "CMAKE_CUDA_FLAGS")}) {
    for (const Setting& setting : settings) check_setting(project, setting, diagnoses);
  }
  return diagnoses;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "setting-out-of-scope",
      .summary = "A setting is made in a directory or function that its targets cannot see",
      .explanation = explanation,
      .check = check,
      .absorbs = {"missing-compiler-flag", "cuda-standard-mismatch",
                  "architecture-too-old-for-source"},
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::setting_out_of_scope
