#include <fmt/format.h>

#include <algorithm>

#include "diagnose/architectures.h"
#include "diagnose/attempts.h"
#include "diagnose/calls.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "diagnose/unlinked.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::cuda_enabled_only_in_subdirectory {
namespace {

constexpr std::string_view explanation = R"(
A language is enabled for one directory and those below it. A target elsewhere that links a CUDA
library gets no device link and no CUDA runtime, and one with CUDA sources has no rule to compile
them. Inside a function, it is enabled only until the function returns.

## Cure

Enable CUDA in the highest directory that has a target with CUDA code in it, its own or linked:

```cmake
project(ledger LANGUAGES CXX CUDA)
```

The program's device link uses the program's `CUDA_ARCHITECTURES`, so those must match the library's.
)";

using project::Call;
using project::Target;

const Call* first_enabling(const project::Project& project) {
  for (const project::Directory& directory : project.trace().directories()) {
    if (const Call* call = project.enabled_by(directory, "CUDA")) return call;
  }
  return nullptr;
}

// In the lowest directory above both, before it adds either.
Edits enable_above(const Call& enabling, const Target& target) {
  const project::Directory* below = enabling.directory;
  while (below->parent && !below->parent->contains(target.directory())) below = below->parent;
  const Call* first = below->added_by;
  for (const Call* call = target.created_by; first && call; call = call->caller) {
    if (call->directory == first->directory && call->index < first->index) first = call;
  }
  while (first && first->caller && first->caller->definition) first = first->caller;
  return before(first, "enable_language(CUDA)");
}

Diagnosis diagnose_target(const project::Project& project, const Call& enabling,
                          const Target& target, std::string_view lack) {
  Diagnosis diagnosis{{.place = place_of(target)}};
  diagnosis.message =
      fmt::format("`{}` {}, because CUDA is not enabled in its directory", target.name, lack);
  diagnosis.help =
      "enable CUDA in the top directory: add it to project(), or call enable_language(CUDA)";
  diagnosis.relate(place_of(enabling), "CUDA is enabled only from here down");
  if (const Call* top = project.enabled_by(target.directory(), "CXX")) {
    diagnosis.relate(place_of(*top), "this does not enable CUDA");
  }
  if (enabling.directory->added_by)
    diagnosis.relate(place_of(*enabling.directory->added_by), "that directory is added here");

  std::vector<Edits> parts{enable_above(enabling, target)};
  for (const Target* library : project.used_by(target)) {
    const project::Value* wanted = library->property("CUDA_ARCHITECTURES");
    if (!library->is_on("CUDA_SEPARABLE_COMPILATION") || !wanted || library->is_linked()) continue;
    relate_link(diagnosis, project, target, *library);
    if (parts.size() == 1 && wanted->set_by && wanted->set_by->own() &&
        !target.property("CUDA_ARCHITECTURES")) {
      parts.push_back(copy_architectures(*library, target));
    }
  }
  offer(diagnosis, fmt::format("enable CUDA for `{}` too", target.name), parts);
  return diagnosis;
}

bool lacks_cuda_rules(const buildlog::Message& message) {
  return message.tool == buildlog::Tool::cmake && message.is_error &&
         (os::contains(message.text, "Missing variable is: CMAKE_CUDA_") ||
          os::contains(message.text, "Missing variable is: _CMAKE_CUDA_") ||
          os::contains(message.text, "No known features for CUDA compiler"));
}

bool has_cuda_source(const Target* target) {
  return std::ranges::any_of(target->sources,
                             [](const auto& source) { return source.path.extension() == ".cu"; });
}

Diagnosis diagnose_function(const Call& enabling) {
  const Call* outermost = &enabling;
  while (is_in_function(*outermost)) outermost = outermost->scope->opened_by;
  Diagnosis diagnosis{{
      .place = place_of(enabling),
      .message = "CUDA is enabled inside a function, and forgotten when that returns",
      .help = "call enable_language(CUDA) outside any function, or make this one a macro",
  }};
  diagnosis.relate(place_of(*outermost), "the function is called here");
  offer(diagnosis, "enable CUDA outside the function",
        {before(outermost, "enable_language(CUDA)")});
  return diagnosis;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  const Call* enabling = first_enabling(project);
  std::vector<Diagnosis> found;
  if (!enabling) return found;
  std::vector<const buildlog::Message*> errors;
  for (const buildlog::Message& message : project.messages()) {
    if (lacks_cuda_rules(message)) errors.push_back(&message);
  }
  if (!errors.empty() && is_in_function(*enabling)) {
    found.push_back(diagnose_function(*enabling));
    found.back().explains = std::move(errors);
    return found;
  }
  if (!enabling->directory->parent) return found;
  const auto add = [&](const Target& target, std::string_view lack,
                       std::vector<const buildlog::Message*> messages) {
    found.push_back(diagnose_target(project, *enabling, target, lack));
    found.back().explains = std::move(messages);
  };

  for (const Unlinked& unlinked : unlinked_binaries(context)) {
    if (is_for_want_of_cuda(project, unlinked))
      add(*unlinked.binary, "gets no device link", unlinked.messages);
  }
  for (const auto* message :
       linker_errors(context, buildlog::Tool::host_linker, buildlog::Problem::undefined_symbol)) {
    const Target& target = *project.target_of(*message);
    const project::Compile* object = object_of(project, *message);
    if (message->subject.starts_with("__cudaRegisterFat") && object && !object->custom &&
        !project.enabled_by(target.directory(), "CUDA")) {
      add(target, "is linked without the CUDA runtime", {message});
    }
  }
  for (const Target* target : errors.empty() ? Targets{} : project.targets()) {
    if (target->type != project::TargetType::other &&
        !project.enabled_by(target->directory(), "CUDA") &&
        (has_cuda_source(target) ||
         std::ranges::any_of(project.used_by(*target), has_cuda_source))) {
      add(*target, "cannot be generated", errors);
    }
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  if (lacks_cuda_rules(message)) return Likelihood::certain;
  if (message.problem != buildlog::Problem::undefined_symbol ||
      !is_registration_symbol(message.subject)) {
    return Likelihood::none;
  }
  const bool may_be_from_archive = message.file.empty() || os::contains(message.file, ".a(") ||
                                   os::contains(message.file, ".lib(");
  return may_be_from_archive ? Likelihood::likely : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "cuda-enabled-only-in-subdirectory",
      .summary = "CUDA is enabled in a subdirectory, but needed above it",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
      .absorbs = {"cuda-language-not-enabled"},
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::cuda_enabled_only_in_subdirectory
