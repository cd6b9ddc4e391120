#include <fmt/format.h>

#include <algorithm>

#include "diagnose/edits/defaults.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"
#include "listfile/condition.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose::rules::setting_made_too_late {
namespace {

constexpr std::string_view explanation = R"(
A target takes `CMAKE_CUDA_STANDARD`, `CMAKE_CUDA_SEPARABLE_COMPILATION`,
`CMAKE_POSITION_INDEPENDENT_CODE` and similar variables when it is created, and the options of
`add_compile_options` too. FindCUDA's macros read their variables when they are called, and
`CMAKE_CUDA_HOST_COMPILER` is read when the language is enabled. A later line changes nothing, and
CMake gives no warning.

This is reported when no target comes after the setting, or when an earlier one fails without it.

## How to fix

Move the line above the first target that needs it:

```cmake
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(kernels STATIC a.cu b.cu)
```
)";

// Whether none of the variables that a call reads changes between `earlier` and it.
bool means_the_same_at(const Project& project, const Call& call, const Call& earlier) {
  for (const listfile::Argument& argument : call.written()->arguments) {
    for (const std::string& name : listfile::references_in(argument.text)) {
      for (const Call* change : project.variables().assignments(name)) {
        if (change->index > earlier.index && change->index < call.index) return false;
      }
    }
  }
  return true;
}

// Moves a call, with its trailing comment, to above the command of its own file that led to `user`.
Edits move_above(const Project& project, const Call& call, const Call* user) {
  while (user && (user->script != call.script || user->scope != call.scope)) user = user->caller;
  if (!user || !user->written()) return {};
  const listfile::File& file = call.script->syntax();
  const listfile::Command& command = *call.written();
  const listfile::Command* anchor = user->written();
  while (anchor && file.opener_of(*anchor) != file.opener_of(command))
    anchor = file.opener_of(*anchor);
  if (!anchor) return {};
  if (!means_the_same_at(project, call, *user)) return {};
  if (call.command == "set" && call.arguments[0].starts_with("CMAKE_") &&
      !sets_cache_default(call)) {
    // The anchor may be a block around the user.
    for (const Call* block : project.trace().calls(anchor->name)) {
      if (block->written() == anchor && block->index <= user->index && block->scope == call.scope)
        return set_earlier(project, call, *block);
    }
    return {};
  }
  const listfile::Span rest{command.span.begin, file.line(file.line_of(command.span.end)).end};
  if (os::contains(file.text({command.span.end, rest.end}), "#[")) return {};
  listfile::Edit insertion = listfile::insert_before(file, *anchor, "\x01");
  insertion.text = os::replace_all(insertion.text, "\x01", file.text(rest));
  const listfile::Span next = file.line(file.line_of(rest.end) + 1);
  return {insertion, {file.path(), {file.line(command.line).begin, next.begin}, ""}};
}

// Whether a setting restores a value, as set(X ${saved}) does after a target that needed another.
bool restores(const Project& project, const Setting& setting) {
  const auto old = setting.name == "add_compile_options"
                       ? std::nullopt
                       : project.variables().before(*setting.call, setting.name);
  return setting.call->command == "set" && old && old->set_by && old->set_by->own() &&
         !os::contains(setting.call->script->syntax().text(setting.call->written()->span),
                       "${" + setting.name + "}");
}

void check_setting(const Project& project, const Setting& setting, Diagnoses& diagnoses) {
  const Call& call = *setting.call;
  if (os::has(call.arguments, "PARENT_SCOPE") || is_in_function(call) || restores(project, setting))
    return;
  Targets affected;
  bool has_effect = false;
  for (const Target* target : project.targets()) {
    if (inherits(*target, setting)) {
      has_effect = has_effect || is_relevant_to(setting, *target);
    } else if (target->created_by->index < call.index &&
               call.directory->contains(target->directory()) && is_missing_from(setting, *target)) {
      affected.push_back(target);
    }
  }
  if (affected.empty()) return;
  Diagnosis diagnosis{{.place = place_of(variable_argument(call))}};
  relate_affected_targets(project, setting, affected, "already added here", diagnosis);
  if (diagnosis.explains.empty() && (has_effect || is_read(project, setting.name, true))) return;
  if (diagnosis.explains.empty() && has_skipped_command(project, call, "add_"))
    diagnosis.severity = Severity::note;
  if (setting.property == "CUDA_STANDARD") {
    diagnosis.relate(origin_of(project, *affected.front(), "CXX_STANDARD"),
                     "it gets this standard instead");
  }
  const Target* failed = first_where(affected, [&](const Target* target) {
    return !has_effect || std::ranges::any_of(diagnosis.related, [&](const auto& each) {
      return each.place == place_of(*target);
    });
  });
  const Target& first = failed ? *failed : *affected.front();
  diagnosis.message = fmt::format("{} comes after `{}` is added, and does nothing for it",
                                  setting.name, first.name);
  diagnosis.help = "move it above the target";
  diagnosis.add_fix(fmt::format("move it above `{}`", first.name),
                    {move_above(project, call, first.created_by)});
  if (!setting.property.empty() && !setting.for_findcuda) {
    diagnosis.add_fix(
        fmt::format("set {} on `{}`", setting.property, first.name),
        {set_default_property(project, first, setting.property, listfile::literal(setting.value))});
  }
  diagnoses.push_back(std::move(diagnosis));
}

void check_host_compiler(const Project& project, Diagnoses& diagnoses) {
  for (const Call* call : own_assignments(project, "CMAKE_CUDA_HOST_COMPILER")) {
    const Call* enabled = project.enabled_by(*call->directory, "CUDA");
    if (!enabled || enabled->index > call->index || call->arguments.size() < 2 ||
        call->arguments[1] == project.tools().cxx_compiler ||
        std::ranges::none_of(project.compiles(), [&](const Compile& compile) {
          return compile.is_cuda() && !compile.custom &&
                 nvcc::CommandLine(compile.arguments).last("compiler-bindir") != call->arguments[1];
        })) {
      continue;
    }
    Diagnosis& diagnosis = diagnoses.emplace_back();
    diagnosis.severity = Severity::warning;
    diagnosis.place = place_of(argument_of(*call, 0));
    diagnosis.message = "CMAKE_CUDA_HOST_COMPILER comes after CUDA is enabled, and does nothing";
    diagnosis.help = "move it above the line that enables CUDA";
    diagnosis.relate(enabled, "read here");
    diagnosis.add_fix("move it above that line", {move_above(project, *call, enabled)});
  }
}

Diagnoses check(const Context& context) {
  Diagnoses diagnoses;
  for (const Setting& setting : inherited_settings(context.project))
    check_setting(context.project, setting, diagnoses);
  check_host_compiler(context.project, diagnoses);
  return diagnoses;
}

}  // namespace

extern constexpr Rule rule{
    .name = "setting-made-too-late",
    .summary = "A setting comes after the target that needed it",
    .explanation = explanation,
    .check = check,
    .absorbs = missing_setting_rules,
};

}  // namespace cuweld::diagnose::rules::setting_made_too_late
