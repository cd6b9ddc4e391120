#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "diagnose/edits/architectures.h"
#include "diagnose/queries/architectures.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/rule.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose::rules::device_link_architecture_mismatch {
namespace {

constexpr std::string_view explanation = R"(
A device link uses the `CUDA_ARCHITECTURES` of the target that is being linked, even if that has no
CUDA source. nvlink leaves out an object that has no code for them, with at most a warning. The link
then fails on undefined references, or gives a binary whose kernels the driver must try to link
again when it starts.

## How to fix

Give the program the architectures of its libraries, preferably with one variable for the whole
project:

```cmake
set(CMAKE_CUDA_ARCHITECTURES 90)
```
)";

// A relocatable object with no code for some architecture of the link, or null.
const Compile* first_left_out(const Target& target) {
  const std::vector<nvcc::Output> wanted =
      nvcc::CommandLine(target.device_link->arguments).outputs();
  for (const Compile* compile : compiles_in(target)) {
    if (compile->target == &target || compile->target->device_link || !is_relocatable(*compile))
      continue;
    const std::vector<nvcc::Output> has = nvcc::CommandLine(compile->arguments).outputs();
    const auto is_covered = [&](const nvcc::Output& output) {
      return runs_on(has, output.architecture);
    };
    if (!has.empty() && !std::ranges::all_of(wanted, is_covered)) return compile;
  }
  return nullptr;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  for (const Target* target : project.targets()) {
    const Compile* compile = target->device_link ? first_left_out(*target) : nullptr;
    if (!compile) continue;
    const Target& library = *compile->target;
    const std::optional<Architecture> gpu = target_gpu(context);
    const std::optional<bool> runs =
        gpu && target->link ? output_runs_on(*target->link, *gpu) : std::nullopt;
    Diagnosis diagnosis{{.place = place_of(*target)}, context.errors_of(*target->device_link)};
    diagnosis.severity = !runs ? Severity::warning : *runs ? Severity::note : Severity::error;
    diagnosis.message =
        fmt::format("`{}` is device-linked for {}, but `{}` is built for {}", target->name,
                    describe(nvcc::CommandLine(target->device_link->arguments).outputs()),
                    library.name, describe(nvcc::CommandLine(compile->arguments).outputs()));
    diagnosis.help = "give both the same CUDA_ARCHITECTURES";
    diagnosis.relate(origin_of(project, library, architectures_property),
                     fmt::format("the architectures of `{}`", library.name));
    diagnosis.relate(origin_of(project, *target, architectures_property),
                     fmt::format("the architectures of `{}`", target->name));
    relate_link(diagnosis, project, *target, library);
    if (const Value* list = library.property(architectures_property); list && list->is_true()) {
      diagnosis.add_fix(
          fmt::format("give `{}` the architectures of `{}`", target->name, library.name),
          {copy_architectures(library, *target)});
    }
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const Message& message) {
  if (message.tool == Tool::nvlink &&
      contains_one_of(message.text, {"SM Arch", "does not match target"})) {
    return Likelihood::certain;
  }
  return possible_if(message.subject == "cudaErrorNoKernelImageForDevice");
}

}  // namespace

extern constexpr Rule rule{
    .name = "device-link-architecture-mismatch",
    .summary = "A device link is for other architectures than its objects",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::device_link_architecture_mismatch
