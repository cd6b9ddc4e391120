#include <fmt/format.h>

#include "diagnose/calls.h"
#include "diagnose/includes.h"
#include "diagnose/linking.h"
#include "diagnose/rule.h"
#include "diagnose/toolkit_parts.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::cccl_headers_moved {
namespace {

constexpr std::string_view explanation = R"(
CUDA 13 moved Thrust, CUB and libcu++ from the toolkit's `include` to `include/cccl`. nvcc looks
there by itself. The host compiler does not, and older releases of CMake do not add the folder through
`CUDA::cudart` or `CUDAToolkit_INCLUDE_DIRS`. A C++ file that includes `thrust/...`, `cub/...` or
`cuda/std/...` therefore stops compiling when the toolkit is upgraded.

## Cure

Add the folder for the toolkits that have it:

```cmake
find_package(CUDAToolkit REQUIRED)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13.0)
  find_path(CCCL_INCLUDE_DIR cuda/std/version HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
  target_include_directories(app SYSTEM PRIVATE ${CCCL_INCLUDE_DIR})
endif()
```
)";

Edits add_folder(const project::Project& project, const project::Target& target) {
  const bool by_findcuda = found_before(project, "CUDA", *target.created_by) != nullptr;
  const std::string_view package = by_findcuda ? "CUDA" : "CUDAToolkit";
  const Edits edits =
      after(target.declaration(),
            fmt::format("if({0}_VERSION VERSION_GREATER_EQUAL 13.0)\n"
                        "\tfind_path(CCCL_INCLUDE_DIR cuda/std/version HINTS ${{{0}_INCLUDE_DIRS}} "
                        "PATH_SUFFIXES cccl)\n"
                        "\ttarget_include_directories({1} SYSTEM PRIVATE ${{CCCL_INCLUDE_DIR}})\n"
                        "endif()",
                        package, written_name(target)));
  return by_findcuda ? edits : with_package(project, "CUDAToolkit", target.declaration(), edits);
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  std::vector<Diagnosis> diagnoses;
  for (const UnseenHeader& header : unseen_headers(context)) {
    if (!os::contains(header.file.generic_string(), "/include/cccl/")) continue;
    const project::Target& target = *header.compile->target;
    Diagnosis& diagnosis = diagnoses.emplace_back();
    diagnosis.place = place_of(target);
    diagnosis.message = fmt::format(
        "`{}` has moved to the toolkit's include/cccl, which is not on the include path of `{}`",
        header.name, target.name);
    diagnosis.help = "since CUDA 13, C++ files need that folder for Thrust, CUB and libcu++";
    diagnosis.explains = header.errors;
    diagnosis.relate(header.included_at, "included here");
    relate_links(diagnosis, project, target);
    for (const project::Word& word : project.flag_words(*header.compile)) {
      if (word.call && word.call->own() &&
          word.text.starts_with(project.tools().toolkit_root.string())) {
        diagnosis.relate(place_of(word), "this folder no longer holds it");
      }
    }
    offer(diagnosis, fmt::format("add that folder to `{}`", target.name),
          {add_folder(project, target)});
  }
  return diagnoses;
}

Likelihood recognise(const buildlog::Message& message, const std::vector<buildlog::Message>&) {
  const bool named =
      message.problem == buildlog::Problem::missing_header && is_cccl_header(message.subject);
  return named ? Likelihood::likely : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "cccl-headers-moved",
      .summary = "A C++ file cannot find Thrust, CUB or libcu++, which CUDA 13 moved",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::cccl_headers_moved
