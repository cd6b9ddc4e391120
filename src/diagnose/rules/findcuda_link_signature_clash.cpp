#include <fmt/format.h>

#include <algorithm>

#include "diagnose/edits/calls.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::findcuda_link_signature_clash {
namespace {

constexpr std::string_view explanation = R"(
All the `target_link_libraries` calls of one target must use keywords, such as `PRIVATE`, or none of
them may. FindCUDA's `cuda_add_library` and `cuda_add_executable` link the CUDA runtime with a call
of their own, which has no keyword unless `CUDA_LINK_LIBRARIES_KEYWORD` gives it one.

## How to fix

Set the keyword before the target is added, and then use keywords throughout:

```cmake
set(CUDA_LINK_LIBRARIES_KEYWORD PUBLIC)
cuda_add_library(kernels STATIC kernels.cu)
target_link_libraries(kernels PRIVATE helpers)
```
)";

// Without keywords every item is public, so the target's users lose nothing.
Edits without_keywords(const Call& call) {
  Edits edits;
  if (!own_command(call) || os::has(call.arguments, "INTERFACE")) return edits;
  for (const listfile::Argument& argument : call.written()->arguments) {
    if (os::is_one_of(argument.text, {"PUBLIC", "PRIVATE"}))
      edits.push_back(listfile::remove(call.script->syntax(), argument));
  }
  return edits;
}

void describe_and_fix(const Target& target, const Call& call, Diagnosis& diagnosis) {
  if (!uses_link_keywords(call)) {
    diagnosis.message =
        fmt::format("FindCUDA has linked `{}` with a keyword, and this call has none", target.name);
    diagnosis.help = "put PUBLIC after the target's name";
    if (own_command(call)) {
      diagnosis.add_fix("add PUBLIC",
                        {{listfile::insert_after(call.script->syntax(),
                                                 call.written()->arguments[0], {"PUBLIC"})}});
    }
    return;
  }
  diagnosis.message = fmt::format(
      "FindCUDA has linked `{}` without a keyword, so this call may not use one", target.name);
  diagnosis.help = "set(CUDA_LINK_LIBRARIES_KEYWORD PUBLIC) before the target is added";
  // The keyword would hold for later targets too, and their plain calls would clash in turn.
  const bool others_are_plain =
      call.own() &&
      std::ranges::any_of(call.script->syntax().commands(), [](const listfile::Command& other) {
        return other.name == "target_link_libraries" && !other.find("PUBLIC") &&
               !other.find("PRIVATE") && !other.find("INTERFACE");
      });
  if (others_are_plain) diagnosis.add_fix("drop the keyword", {without_keywords(call)});
  diagnosis.add_fix(
      "make FindCUDA use a keyword",
      {insert_before(target.declaration(), "set(CUDA_LINK_LIBRARIES_KEYWORD PUBLIC)")});
  if (!others_are_plain) diagnosis.add_fix("drop the keyword", {without_keywords(call)});
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses;
  for (const Message* message : context.messages(Problem::mixed_link_signatures)) {
    const Target* target = project.target(message->subject);
    if (!target || !message->is_error) continue;
    const Calls calls = link_calls(project, *target);
    const Call* by_findcuda = first_where(calls, [](const Call* call) {
      return call->script->path().filename() == "FindCUDA.cmake";
    });
    const Call* clash = first_where(calls, [&](const Call* call) {
      return uses_link_keywords(*call) != uses_link_keywords(*calls.front());
    });
    if (!clash || !by_findcuda) continue;
    const Call& own = clash == by_findcuda ? *calls.front() : *clash;
    Diagnosis& diagnosis = diagnoses.emplace_back();
    diagnosis.place = place_of(argument_of(own, 1));
    diagnosis.relate(by_findcuda, "FindCUDA links the target here");
    diagnosis.relate(*target);
    diagnosis.explains = {message};
    describe_and_fix(*target, own, diagnosis);
  }
  return diagnoses;
}

Likelihood recognise(const Message& message) {
  if (message.problem != Problem::mixed_link_signatures) return Likelihood::none;
  return os::contains(message.text, "FindCUDA") ? Likelihood::certain : Likelihood::possible;
}

}  // namespace

extern constexpr Rule rule{
    .name = "findcuda-link-signature-clash",
    .summary = "A link call clashes with the one that FindCUDA made for the target",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::findcuda_link_signature_clash
