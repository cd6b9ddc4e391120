#include <fmt/format.h>

#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose::rules::rdc_without_lto {
namespace {

constexpr std::string_view explanation = R"(
With separable compilation, a call into another file is not inlined, and even code that makes no
such call can get slower. Link-time optimisation of the device code wins that back, and makes the
link take longer.

## How to fix

With CMake 3.25 or later:

```cmake
set_target_properties(app kernels PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
```

That also optimises the host code at link time. `cuweld_add_library` and `cuweld_add_executable` do
it for the device code alone, with any CMake from 3.22.
)";

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  if (!os::is_one_of(os::lower_case(project.configuration()), {"release", "relwithdebinfo"}))
    return {};
  // One note is enough for a project.
  for (const Target* target : project.targets()) {
    if (!target->device_link || nvcc::CommandLine(target->device_link->arguments).uses_lto())
      continue;
    const Compiles compiles = filter(compiles_in(*target), [](const Compile* compile) {
      return is_relocatable(*compile) && !nvcc::CommandLine(compile->arguments).has("device-debug");
    });
    if (compiles.size() < 2) continue;
    const Target& part = *compiles.front()->target;
    const Value* separable = part.property(separable_property);
    if (separable && separable->set_by && !separable->set_by->own()) continue;

    Diagnosis diagnosis{{
        .severity = Severity::note,
        .message =
            fmt::format("`{}` has relocatable device code without LTO, which makes kernels slower",
                        target->name),
        .help =
            "turn on INTERPROCEDURAL_OPTIMIZATION for it and its libraries (CMake 3.25 or later)",
    }};
    if (target->by_findcuda()) {
      diagnosis.help = "FindCUDA has no setting for it: move to CMake's CUDA language first";
    }
    diagnosis.point_at(origin_of(project, part, separable_property));
    diagnosis.relate(*target);
    return {diagnosis};
  }
  return {};
}

}  // namespace

extern constexpr Rule rule{
    .name = "rdc-without-lto",
    .summary = "An optimised build has relocatable device code but no link-time optimisation",
    .explanation = explanation,
    .check = check,
};

}  // namespace cuweld::diagnose::rules::rdc_without_lto
