#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/defaults.h"
#include "diagnose/queries/architectures.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/rule.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose::rules::architectures_set_too_late {
namespace {

constexpr std::string_view explanation = R"(
When CUDA is enabled, CMake defines `CMAKE_CUDA_ARCHITECTURES` as nvcc's default, if it is not
defined yet. After that, a default under `if(NOT DEFINED ...)` or in `set(... CACHE ...)` never
applies. And a target copies the variable when it is created, so a later `set()` does not reach it.
The build succeeds, for the toolkit's oldest GPU.

## How to fix

Set it before the `project()` or `enable_language()` that enables CUDA:

```cmake
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
project(tiles LANGUAGES CXX CUDA)
```
)";

// The targets whose CUDA code is built for the default architecture.
Targets targets_with_default(const Project& project) {
  return filter(project.targets(), [&](const Target* target) {
    const Value* list = target->property(architectures_property);
    return (!list || is_cmake_default(project, *list)) &&
           std::ranges::any_of(target->compiles, [&](const Compile* compile) {
             return compile->is_cuda() && !compile->custom &&
                    nvcc::CommandLine(compile->arguments).architectures().size() == (list ? 1 : 0);
           });
  });
}

// The assignment of the variable that an if() guards and did not run, or null.
const listfile::Command* skipped_default(const Project& project, const Call& test) {
  const listfile::Command* opener = own_command(test);
  if (!opener || opener->arguments.empty()) return nullptr;
  const auto is_variable = [](const listfile::Argument& argument) {
    return argument.text == architectures_variable ||
           argument.text == fmt::format("${{{}}}", architectures_variable);
  };
  const bool asks_if_unset = opener->find("NOT") || opener->find("");
  const bool asks_if_set = opener->arguments.size() == (opener->find("DEFINED") ? 2 : 1);
  if (std::ranges::none_of(opener->arguments, is_variable) || !(asks_if_unset || asks_if_set)) {
    return nullptr;
  }
  const auto value = project.variables().before(test, architectures_variable);
  if (!value || !is_cmake_default(project, *value)) return nullptr;
  bool is_for_unset = asks_if_unset;
  for (const listfile::Command* inner = opener; inner != &test.script->syntax().closer_of(*opener);
       ++inner) {
    if (inner->name.starts_with("else") && inner->depth == opener->depth) {
      is_for_unset = !asks_if_unset;
    }
    if (!is_for_unset) continue;
    const std::size_t subject = inner->name == "set" ? 0 : 1;
    if (os::is_one_of(inner->name, {"set", "list"}) && inner->arguments.size() > subject &&
        inner->arguments[subject].text == architectures_variable) {
      return inner;
    }
  }
  return nullptr;
}

// Moves a command or a block, with the comment above it, to before another call.
Edits move_before(const Call& call, const Call& destination) {
  const listfile::File& file = call.script->syntax();
  const listfile::Command& first = *call.written();
  const Edits insertion = insert_before(&destination, "");
  if (insertion.empty()) return {};
  listfile::Span lines{listfile::insert_before(file, first, "").span.begin,
                       listfile::insert_after(file, file.closer_of(first), "").span.begin};
  std::string text(file.text(lines));
  if (!text.ends_with('\n')) text += os::contains(file.text(), "\r\n") ? "\r\n" : "\n";
  return {{file.path(), lines, ""}, {insertion.front().file, insertion.front().span, text}};
}

// The call on the same level as `call` that led to `inner`, or else the project's own call that
// did.
const Call* caller_beside(const Call& call, const Call* inner) {
  for (const Call* outer = inner; outer; outer = outer->caller) {
    if (outer->caller == call.caller) return outer;
  }
  return inner ? inner->own_call() : nullptr;
}

// A line cannot move above the definition of a variable that it reads.
bool reads_later_variable(const Project& project, const Call& call, const Call& destination) {
  const listfile::File& file = call.script->syntax();
  const std::string_view text =
      file.text({call.written()->span.begin, file.closer_of(*call.written()).span.end});
  for (std::size_t at = text.find("${"); at != std::string_view::npos;
       at = text.find("${", at + 1)) {
    const std::string_view name = text.substr(at + 2, text.find('}', at) - at - 2);
    if (name != architectures_variable && !project.variables().before(destination, name))
      return true;
  }
  return false;
}

// Moves a default unchanged. A plain set() is made conditional, so as not to override the user's
// list.
Edits move_as_default(const Project& project, const Call& late, const Call& destination) {
  if (late.command == "set" && !sets_cache_default(late)) {
    // The test for a user's list is simpler before CUDA is enabled.
    const Call* enabling = project.enabled_by(*late.directory, "CUDA");
    const bool can_precede = enabling && enabling->caller == late.caller &&
                             enabling->index < destination.index &&
                             !reads_later_variable(project, late, *enabling);
    return set_earlier(project, late, can_precede ? *enabling : destination);
  }
  Edits edits = move_before(late, destination);
  const Edits preparation =
      NoUserValueTest(project, destination, architectures_variable).preparation;
  if (!edits.empty()) edits.insert(edits.begin(), preparation.begin(), preparation.end());
  return edits;
}

Diagnosis diagnose_late_setting(const Project& project, const Call& late, const Call* cause,
                                const Target& affected, std::string message, std::string because) {
  Diagnosis diagnosis{
      {.severity = Severity::warning, .place = place_of(late), .message = std::move(message)}};
  const Call* destination = caller_beside(late, cause);
  diagnosis.relate(cause, std::move(because));
  diagnosis.relate(affected,
                   fmt::format("`{}` is built for nvcc's default architecture", affected.name));
  diagnosis.help = "set it before CUDA is enabled, in the top CMakeLists.txt";
  if (destination && destination->index < late.index && !is_in_function(late) &&
      !reads_later_variable(project, late, *destination)) {
    diagnosis.add_fix(fmt::format("set {} earlier", architectures_variable),
                      {move_as_default(project, late, *destination)});
  }
  return diagnosis;
}

// The first of the targets that is in a call's directory or below it, or null.
const Target* first_under(const Call& call, const Targets& targets) {
  return first_where(
      targets, [&](const Target* each) { return call.directory->contains(each->directory()); });
}

std::optional<Diagnosis> check_assignment(const Project& project, const Call& call,
                                          const Targets& targets) {
  const Target* affected = first_under(call, targets);
  if (!affected || !call.written() || assigned_words(call).empty()) return std::nullopt;
  const auto earlier = project.variables().before(call, architectures_variable);
  if (os::has(call.arguments, "CACHE") && !os::has(call.arguments, "FORCE") && earlier) {
    return diagnose_late_setting(
        project, call, project.enabled_by(*call.directory, "CUDA"), *affected,
        fmt::format("this default never applies, because {} is already in the cache",
                    architectures_variable),
        "enabling CUDA put it there");
  }
  if (affected->created_by->index < call.index) {
    return diagnose_late_setting(project, call, affected->declaration(), *affected,
                                 fmt::format("{} is set after `{}` has taken its value",
                                             architectures_variable, affected->name),
                                 "a target copies the variable when it is created");
  }
  if (call.scope == call.directory->scope || os::has(call.arguments, "PARENT_SCOPE") ||
      os::has(call.arguments, "CACHE") ||
      std::ranges::any_of(project.targets(), [&](const Target* each) {
        return each->created_by->scope == call.scope;
      })) {
    return std::nullopt;
  }
  Diagnosis diagnosis = diagnose_late_setting(
      project, call, nullptr, *affected,
      fmt::format("{} is set for this function only", architectures_variable), {});
  diagnosis.help = "add PARENT_SCOPE";
  diagnosis.add_fix("pass the architectures to the function's caller",
                    {unless_user_sets(project, &call, architectures_variable,
                                      {listfile::append(call.script->syntax(), *call.written(),
                                                        {"PARENT_SCOPE"})})});
  return diagnosis;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  const Targets targets = targets_with_default(project);
  Diagnoses found;
  if (targets.empty()) return found;
  for (const Call* test : project.trace().calls("if")) {
    const listfile::Command* skipped = skipped_default(project, *test);
    const Target* affected = skipped ? first_under(*test, targets) : nullptr;
    if (!affected) continue;
    found.push_back(diagnose_late_setting(
        project, *test, project.enabled_by(*test->directory, "CUDA"), *affected,
        fmt::format("this default never applies, because {} is already defined",
                    architectures_variable),
        "enabling CUDA defined it"));
    found.back().relate(report::place_of(test->script->syntax(), skipped->span), "this never runs");
  }
  for (const Call* call : own_assignments(project, architectures_variable)) {
    if (call->command != "set") continue;
    if (auto diagnosis = check_assignment(project, *call, targets))
      found.push_back(std::move(*diagnosis));
  }
  return found;
}

Likelihood recognise(const Message& message) {
  return possible_if(os::is_one_of(
      message.subject, {"cudaErrorNoKernelImageForDevice", "cudaErrorUnsupportedPtxVersion"}));
}

}  // namespace

extern constexpr Rule rule{
    .name = "architectures-set-too-late",
    .summary = "CMAKE_CUDA_ARCHITECTURES is set too late to have any effect",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
    .absorbs = {"architectures-do-not-cover-gpu", "architecture-too-old-for-source"},
};

}  // namespace cuweld::diagnose::rules::architectures_set_too_late
