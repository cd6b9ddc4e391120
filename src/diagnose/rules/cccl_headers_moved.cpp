#include <fmt/format.h>

#include "diagnose/edits/calls.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/includes.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/toolkit.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::cccl_headers_moved {
namespace {

constexpr std::string_view explanation = R"(
CUDA 13 moved Thrust, CUB and libcu++ from the toolkit's `include` to `include/cccl`. nvcc looks
there by itself. The host compiler does not, and older releases of CMake do not add the directory
through `CUDA::cudart` or `CUDAToolkit_INCLUDE_DIRS`. A C++ file that includes `thrust/...`,
`cub/...` or `cuda/std/...` therefore stops compiling when the toolkit is upgraded.

## How to fix

Add the directory for the toolkits that have it:

```cmake
find_package(CUDAToolkit REQUIRED)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13.0)
  find_path(CCCL_INCLUDE_DIR cuda/std/version HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
  target_include_directories(app SYSTEM PRIVATE ${CCCL_INCLUDE_DIR})
endif()
```
)";

Edits add_include_directory(const Project& project, const Target& target) {
  const bool by_findcuda = find_package_before(project, "CUDA", *target.created_by) != nullptr;
  const std::string_view package = by_findcuda ? "CUDA" : "CUDAToolkit";
  const Edits edits = insert_after(
      target.declaration(),
      fmt::format("if({0}_VERSION VERSION_GREATER_EQUAL 13.0)\n"
                  "\tfind_path(CCCL_INCLUDE_DIR cuda/std/version HINTS ${{{0}_INCLUDE_DIRS}} "
                  "PATH_SUFFIXES cccl)\n"
                  "\ttarget_include_directories({1} SYSTEM PRIVATE ${{CCCL_INCLUDE_DIR}})\n"
                  "endif()",
                  package, written_name(target)));
  return by_findcuda ? edits : with_package(project, "CUDAToolkit", target.declaration(), edits);
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses;
  for (const HeaderNotOnPath& header : headers_not_on_path(context)) {
    if (!is_in_cccl_directory(header.file)) continue;
    const Target& target = *header.compile->target;
    Diagnosis& diagnosis = diagnoses.emplace_back();
    diagnosis.place = place_of(target);
    diagnosis.message = fmt::format(
        "`{}` has moved to the toolkit's include/cccl, which is not on the include path of `{}`",
        header.name, target.name);
    diagnosis.help = "since CUDA 13, C++ files need that directory for Thrust, CUB and libcu++";
    diagnosis.explains = header.errors;
    diagnosis.relate(header.included_at, "included here");
    relate_link_calls(diagnosis, project, target);
    for (const Word& word : project.flag_words(*header.compile)) {
      if (word.call && word.call->own() &&
          word.text.starts_with(project.tools().toolkit_root.string())) {
        diagnosis.relate(place_of(word), "this directory no longer holds it");
      }
    }
    diagnosis.add_fix(fmt::format("add that directory to `{}`", target.name),
                      {add_include_directory(project, target)});
  }
  return diagnoses;
}

Likelihood recognise(const Message& message) {
  return likely_if(message.problem == Problem::missing_header && is_cccl_header(message.subject));
}

}  // namespace

extern constexpr Rule rule{
    .name = "cccl-headers-moved",
    .summary = "A C++ file cannot find Thrust, CUB or libcu++, which CUDA 13 moved",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::cccl_headers_moved
