#include <fmt/format.h>

#include "diagnose/architectures.h"
#include "diagnose/calls.h"
#include "diagnose/linking.h"
#include "diagnose/rule.h"
#include "diagnose/versions.h"
#include "listfile/condition.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::architectures_empty {
namespace {

constexpr std::string_view explanation = R"(
Under policy CMP0104, which a minimum version of 3.18 turns on, every target with CUDA sources needs
architectures. It copies them from `CMAKE_CUDA_ARCHITECTURES` when it is made. That variable gets its
default when CUDA is enabled, and only if the policy is on at that moment. So the list is empty for a
target that comes before `enable_language(CUDA)`, for one in a directory with a newer minimum version
than the one that enabled CUDA, and where the project itself sets it to nothing.

## Cure

Name the architectures, and enable CUDA before the first target:

```cmake
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
project(tiles LANGUAGES CXX CUDA)
```
)";

using project::Call;
using project::Target;

constexpr std::string_view complaint = "CUDA_ARCHITECTURES is empty for target \"";

// The project's own call that left the list empty, or null.
const Call* emptier(const project::Project& project, const Target& target) {
  const project::Value* property = target.property(architectures_property);
  const auto variable = project.variables().before(*target.created_by, architectures_variable);
  const Call* call = property ? property->set_by : variable ? variable->set_by : nullptr;
  return call && call->own() ? call : nullptr;
}

// The variable whose value the list was meant to have.
std::string missing_variable(const project::Project& project, const Target& target) {
  const Call* call = emptier(project, target);
  if (call && call->written()) {
    for (std::string& name :
         listfile::references_in(call->script->syntax().text(call->written()->span))) {
      if (project.variables().before(*call, name).value_or(project::Value{}).text.empty())
        return name;
    }
  }
  return std::string(architectures_variable);
}

Diagnosis diagnose_target(const Context& context, const Target& target) {
  const project::Project& project = context.project;
  const Call* enabling = project.enabled_by(target.directory(), "CUDA");
  Diagnosis diagnosis{{.place = place_of(target),
                       .message = fmt::format("`{}` has no architectures", target.name),
                       .help = "set CMAKE_CUDA_ARCHITECTURES before CUDA is enabled"}};
  if (const Call* call = emptier(project, target)) {
    diagnosis.place = place_of(*call);
    diagnosis.message += ", because this value comes to nothing";
    diagnosis.help = "give it a value, or set it only if there is one";
    diagnosis.relate(target);
  } else if (enabling && enabling->index > target.created_by->index) {
    diagnosis.message += ", because it is made before CUDA is enabled";
    diagnosis.help = "enable CUDA before the first target";
    diagnosis.relate(place_of(*enabling), "CUDA is enabled here");
    if (!enabling->own() || !enabling->written() || enabling->written()->depth == 0) {
      offer(diagnosis, "enable CUDA from the start", {enable_cuda(project, target.directory())});
    }
    offer(diagnosis, fmt::format("give `{}` its architectures once CUDA is enabled", target.name),
          {after(enabling, fmt::format("set_property(TARGET {} PROPERTY {} ${{{}}})",
                                       listfile::literal(target.name), architectures_property,
                                       architectures_variable))});
    return diagnosis;
  } else if (enabling) {
    diagnosis.relate(place_of(*enabling), "this chose no default");
  }
  if (const std::optional<arch::Architecture> gpu = wanted_gpu(context)) {
    offer(diagnosis, fmt::format("build `{}` for {}", target.name, gpu->real_name()),
          {only_if(project, "NOT " + missing_variable(project, target),
                   set_property(target, architectures_property, gpu->text()))});
  }
  return diagnosis;
}

std::vector<Diagnosis> check(const Context& context) {
  std::vector<Diagnosis> found;
  for (const buildlog::Message& message : context.project.messages()) {
    const std::size_t at = message.is_error ? message.text.find(complaint) : std::string::npos;
    if (at == std::string::npos) continue;
    const std::size_t name = at + complaint.size();
    const Target* target =
        context.project.target(message.text.substr(name, message.text.find('"', name) - name));
    if (!target) continue;
    found.push_back(diagnose_target(context, *target));
    found.back().explains = {&message};
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  return message.is_error && os::contains(message.text, complaint) ? Likelihood::certain
                                                                   : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "architectures-empty",
      .summary = "A target has CUDA sources and an empty list of architectures",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::architectures_empty
