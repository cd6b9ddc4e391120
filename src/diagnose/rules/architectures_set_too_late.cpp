#include <fmt/format.h>

#include <algorithm>

#include "diagnose/architectures.h"
#include "diagnose/calls.h"
#include "diagnose/linkage.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "diagnose/user_values.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::architectures_set_too_late {
namespace {

constexpr std::string_view explanation = R"(
When CUDA is enabled, CMake defines `CMAKE_CUDA_ARCHITECTURES` as nvcc's default, if nothing else
has. After that, a default under `if(NOT DEFINED ...)` or in `set(... CACHE ...)` never applies. And
a target copies the variable when it is made, so a later `set()` does not reach it. The build
succeeds, for the toolkit's oldest GPU.

## Cure

Set it before the `project()` or `enable_language()` that enables CUDA:

```cmake
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
project(tiles LANGUAGES CXX CUDA)
```
)";

using project::Call;
using project::Target;

// The targets whose CUDA code is built for an architecture that nobody chose.
Targets left_with_default(const project::Project& project) {
  Targets targets = project.targets();
  std::erase_if(targets, [&](const Target* target) {
    const project::Value* list = target->property(architectures_property);
    return (list && !is_cmakes_default(project, *list)) ||
           std::ranges::none_of(target->compiles, [&](const project::Compile* compile) {
             return compile->is_cuda() && !compile->custom &&
                    nvcc::Arguments(compile->arguments).architectures().size() == (list ? 1 : 0);
           });
  });
  return targets;
}

// The assignment of the variable that an if() guards and did not run, or null.
const listfile::Command* skipped_default(const project::Project& project, const Call& test) {
  const listfile::Command* opener = test.own() ? test.written() : nullptr;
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
  if (!value || !is_cmakes_default(project, *value)) return nullptr;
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
  const Edits insertion = before(&destination, "");
  if (insertion.empty()) return {};
  listfile::Span lines{listfile::insert_before(file, first, "").span.begin,
                       listfile::insert_after(file, file.closer_of(first), "").span.begin};
  std::string text(file.text(lines));
  if (!text.ends_with('\n')) text += os::contains(file.text(), "\r\n") ? "\r\n" : "\n";
  return {{file.path(), lines, ""}, {insertion.front().file, insertion.front().span, text}};
}

// The call that stands for `inner` in the file of `call`, or else the project's own.
const Call* seen_from(const Call& call, const Call* inner) {
  for (const Call* outer = inner; outer; outer = outer->caller) {
    if (outer->caller == call.caller) return outer;
  }
  return inner ? inner->own_call() : nullptr;
}

// Moved up, a line must not come before a variable that it reads.
bool reads_later_variable(const project::Project& project, const Call& call,
                          const Call& destination) {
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

// A default moves as it is. A set() that would override the user's list becomes one.
Edits move_as_default(const project::Project& project, const Call& late, const Call& destination) {
  if (late.command == "set" && !sets_cache_default(late)) {
    // Before CUDA is enabled, the test for a user's list is the plainer one.
    const Call* enabling = project.enabled_by(*late.directory, "CUDA");
    const bool can_precede = enabling && enabling->caller == late.caller &&
                             enabling->index < destination.index &&
                             !reads_later_variable(project, late, *enabling);
    return set_earlier(project, late, can_precede ? *enabling : destination);
  }
  Edits edits = move_before(late, destination);
  const Edits preparation = DefaultTest(project, destination, architectures_variable).preparation;
  if (!edits.empty()) edits.insert(edits.begin(), preparation.begin(), preparation.end());
  return edits;
}

Diagnosis diagnose_late(const project::Project& project, const Call& late, const Call* cause,
                        const Target& victim, std::string message, std::string because) {
  Diagnosis diagnosis{{.severity = report::Severity::warning,
                       .place = place_of(late),
                       .message = std::move(message)}};
  const Call* destination = seen_from(late, cause);
  if (cause) diagnosis.relate(place_of(*cause), std::move(because));
  diagnosis.relate(victim,
                   fmt::format("`{}` is built for nvcc's default architecture", victim.name));
  diagnosis.help = "set it before CUDA is enabled, in the top CMakeLists.txt";
  if (destination && destination->index < late.index && !is_in_function(late) &&
      !reads_later_variable(project, late, *destination)) {
    offer(diagnosis, fmt::format("set {} earlier", architectures_variable),
          {move_as_default(project, late, *destination)});
  }
  return diagnosis;
}

std::optional<Diagnosis> judge_assignment(const project::Project& project, const Call& call,
                                          const Targets& victims) {
  const auto victim = std::ranges::find_if(
      victims, [&](const Target* each) { return call.directory->contains(each->directory()); });
  if (victim == victims.end() || !call.written() || assigned_words(call).empty())
    return std::nullopt;
  const auto earlier = project.variables().before(call, architectures_variable);
  if (os::has(call.arguments, "CACHE") && !os::has(call.arguments, "FORCE") && earlier) {
    return diagnose_late(
        project, call, project.enabled_by(*call.directory, "CUDA"), **victim,
        fmt::format("this default never applies, because {} is already in the cache",
                    architectures_variable),
        "enabling CUDA put it there");
  }
  if ((*victim)->created_by->index < call.index) {
    return diagnose_late(project, call, (*victim)->declaration(), **victim,
                         fmt::format("{} is set after `{}` has taken its value",
                                     architectures_variable, (*victim)->name),
                         "a target copies the variable when it is made");
  }
  if (call.scope == call.directory->scope || os::has(call.arguments, "PARENT_SCOPE") ||
      os::has(call.arguments, "CACHE") ||
      std::ranges::any_of(project.targets(), [&](const Target* each) {
        return each->created_by->scope == call.scope;
      })) {
    return std::nullopt;
  }
  Diagnosis diagnosis =
      diagnose_late(project, call, nullptr, **victim,
                    fmt::format("{} is set for this function only", architectures_variable), {});
  diagnosis.help = "add PARENT_SCOPE";
  offer(diagnosis, "hand the architectures to the function's caller",
        {as_default(project, &call, architectures_variable,
                    {listfile::append(call.script->syntax(), *call.written(), {"PARENT_SCOPE"})})});
  return diagnosis;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  const Targets victims = left_with_default(project);
  std::vector<Diagnosis> found;
  if (victims.empty()) return found;
  for (const Call* test : project.trace().calls("if")) {
    const listfile::Command* skipped = skipped_default(project, *test);
    const auto victim = std::ranges::find_if(victims, [&](const Target* each) {
      return skipped && test->directory->contains(each->directory());
    });
    if (victim == victims.end()) continue;
    found.push_back(
        diagnose_late(project, *test, project.enabled_by(*test->directory, "CUDA"), **victim,
                      fmt::format("this default never applies, because {} is already defined",
                                  architectures_variable),
                      "enabling CUDA defined it"));
    found.back().relate(report::place_of(test->script->syntax(), skipped->span), "this never runs");
  }
  for (const Call* call : own_assignments(project, architectures_variable)) {
    if (call->command != "set") continue;
    if (auto diagnosis = judge_assignment(project, *call, victims))
      found.push_back(std::move(*diagnosis));
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  return message.subject == "cudaErrorNoKernelImageForDevice" ||
                 message.subject == "cudaErrorUnsupportedPtxVersion"
             ? Likelihood::possible
             : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "architectures-set-too-late",
      .summary = "CMAKE_CUDA_ARCHITECTURES is set too late to count",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
      .absorbs = {"architectures-do-not-cover-gpu", "architecture-too-old-for-source"},
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::architectures_set_too_late
