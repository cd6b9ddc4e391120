#include <fmt/format.h>

#include <algorithm>

#include "diagnose/architectures.h"
#include "diagnose/attempts.h"
#include "diagnose/failures.h"
#include "diagnose/linkage.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::device_link_architecture_mismatch {
namespace {

constexpr std::string_view explanation = R"(
A device link uses the `CUDA_ARCHITECTURES` of the target that is being linked, even if that has no
CUDA source. nvlink leaves out an object that has no code for them, with at most a warning. The link
then fails on undefined references, or gives a binary whose kernels the driver must try to link
again when it starts.

## Cure

Give the program the architectures of its libraries, best by one variable for the whole project:

```cmake
set(CMAKE_CUDA_ARCHITECTURES 90)
```
)";

using project::Compile;
using project::Target;

// A relocatable object with no code for some architecture of the link, or null.
const Compile* left_out(const Target& target) {
  const std::vector<nvcc::Output> wanted = nvcc::Arguments(target.device_link->arguments).outputs();
  for (const Compile* compile : compiles_in(target)) {
    if (compile->target == &target || compile->target->device_link || !is_relocatable(*compile))
      continue;
    const std::vector<nvcc::Output> has = nvcc::Arguments(compile->arguments).outputs();
    const auto is_served = [&](const nvcc::Output& output) {
      return runs_on(has, output.architecture);
    };
    if (!has.empty() && !std::ranges::all_of(wanted, is_served)) return compile;
  }
  return nullptr;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  const Failures failures(project);
  std::vector<Diagnosis> found;
  for (const Target* target : project.targets()) {
    const Compile* compile = target->device_link ? left_out(*target) : nullptr;
    if (!compile) continue;
    const Target& library = *compile->target;
    const std::optional<arch::Architecture> gpu = wanted_gpu(context);
    const std::optional<bool> runs =
        gpu && target->link ? is_shown_to_run(*target->link, *gpu) : std::nullopt;
    Diagnosis diagnosis{{.place = place_of(*target)}, failures.of(*target->device_link)};
    diagnosis.severity = !runs   ? report::Severity::warning
                         : *runs ? report::Severity::note
                                 : report::Severity::error;
    diagnosis.message =
        fmt::format("`{}` is device-linked for {}, but `{}` is built for {}", target->name,
                    describe(nvcc::Arguments(target->device_link->arguments).outputs()),
                    library.name, describe(nvcc::Arguments(compile->arguments).outputs()));
    diagnosis.help = "give both the same CUDA_ARCHITECTURES";
    diagnosis.relate(trail_of(project, library, architectures_property),
                     fmt::format("the architectures of `{}`", library.name));
    diagnosis.relate(trail_of(project, *target, architectures_property),
                     fmt::format("the architectures of `{}`", target->name));
    relate_link(diagnosis, project, *target, library);
    if (const project::Value* list = library.property(architectures_property);
        list && list->is_true()) {
      offer(diagnosis,
            fmt::format("give `{}` the architectures of `{}`", target->name, library.name),
            {copy_architectures(library, *target)});
    }
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  if (message.tool == buildlog::Tool::nvlink &&
      (os::contains(message.text, "SM Arch") ||
       os::contains(message.text, "does not match target"))) {
    return Likelihood::certain;
  }
  return message.subject == "cudaErrorNoKernelImageForDevice" ? Likelihood::possible
                                                              : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "device-link-architecture-mismatch",
      .summary = "A device link is for other architectures than its objects",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::device_link_architecture_mismatch
