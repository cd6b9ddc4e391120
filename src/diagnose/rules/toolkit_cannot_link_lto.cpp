#include <fmt/format.h>

#include "diagnose/queries/cmake_calls.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::toolkit_cannot_link_lto {
namespace {

constexpr std::string_view explanation = R"(
For link-time optimisation, nvlink loads `nvvm/lib64/libnvvm.so` from the toolkit. Toolkits from
pip, and some that have been repackaged, keep that library elsewhere or under another name. Every
other build works with them, and a link with `-dlto` fails with "elfLink linker library load error".

## How to fix

Use a complete toolkit, or build without device LTO. `cuweld doctor` tells which of this machine's
toolkits can do it.
)";

bool cannot_load_nvvm(const Message& message) {
  return os::contains(message.text, "elfLink linker library load error");
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  for (const Message& message : project.messages()) {
    const Target* target = cannot_load_nvvm(message) ? project.target_of(message) : nullptr;
    if (!target) continue;
    Diagnosis diagnosis{{.place = place_of(*target)}, {&message}};
    diagnosis.message = fmt::format("the toolkit in {} cannot link `{}` with LTO",
                                    project.tools().toolkit_root.string(), target->name);
    diagnosis.help = "use a complete toolkit, or turn device LTO off; see `cuweld doctor`";
    const std::string property = "INTERPROCEDURAL_OPTIMIZATION";
    diagnosis.point_at(origin_of(project, *target, property));
    diagnosis.point_at(
        origin_of(project, *target, property + "_" + os::upper_case(project.configuration())));
    for (const OriginChain& origin : origins_of(project, project.link_words(*target), "-dlto")) {
      diagnosis.point_at(origin);
    }
    diagnosis.relate(*target);
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const Message& message) { return certain_if(cannot_load_nvvm(message)); }

}  // namespace

extern constexpr Rule rule{
    .name = "toolkit-cannot-link-lto",
    .summary = "The project asks for device LTO, which this installation cannot do",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::toolkit_cannot_link_lto
