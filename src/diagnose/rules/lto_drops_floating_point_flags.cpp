#include <fmt/format.h>

#include "arch/version.h"
#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/toolkit.h"
#include "diagnose/rule.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose::rules::lto_drops_floating_point_flags {
namespace {

constexpr std::string_view explanation = R"(
Under device link-time optimisation, machine code is made at the link. There `--fmad=false` and
flush-to-zero, which is part of `--use_fast_math`, are silently dropped, even if the link repeats
them. The results then differ from those of a build without LTO. CUDA 12.0 and 12.1 keep the flags.

## How to fix

Set the link's optimisation level, which makes it honour the flags:

```cmake
target_link_options(app PRIVATE $<DEVICE_LINK:-Xnvlink=-Xnvvm=-opt=3>)
```
)";

constexpr arch::Version first_affected{12, 2};
constexpr std::string_view link_option = "$<DEVICE_LINK:-Xnvlink=-Xnvvm=-opt=3>";

// The name of an option that the link would drop. Empty if there is none.
std::string dropped_option(const nvcc::CommandLine& arguments) {
  if (!arguments.uses_lto()) return {};
  if (arguments.last("fmad") == "false") return "fmad";
  if (arguments.last("ftz") == "true") return "ftz";
  return arguments.has("use_fast_math") && !arguments.has("ftz") ? "use_fast_math" : "";
}

bool drops_flags(const Step& link) {
  const nvcc::CommandLine arguments(link.arguments);
  return arguments.uses_lto() && !any_contains(arguments.values("nvlink-options"), {"-opt="});
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  const auto version = toolkit_version(project);
  if (version && *version < first_affected) return {};
  Diagnoses found;
  for (const Target* target : project.targets()) {
    if (!target->device_link || !drops_flags(*target->device_link)) continue;
    for (const Compile* compile : compiles_in(*target)) {
      const std::string option =
          compile->is_cuda() ? dropped_option(nvcc::CommandLine(compile->arguments)) : "";
      if (option.empty()) continue;
      Diagnosis diagnosis{{.severity = Severity::warning}};
      diagnosis.message = fmt::format("the link-time optimisation of `{}` drops {}", target->name,
                                      option == "fmad" ? "`--fmad=false`" : "flush-to-zero");
      diagnosis.help = fmt::format("target_link_options({} PRIVATE {})", target->name, link_option);
      for (const OriginChain& origin : origins_of_option(project, *compile, option))
        diagnosis.point_at(origin);
      diagnosis.relate(*target, fmt::format("`{}` is linked with LTO", target->name));
      diagnosis.add_fix(
          fmt::format("make the device link of `{}` keep floating-point flags", target->name),
          {if_toolkit_at_least(project, target->declaration(), first_affected,
                               insert_after(target->declaration(),
                                            fmt::format("target_link_options({} PRIVATE {})",
                                                        written_name(*target), link_option)))});
      found.push_back(std::move(diagnosis));
      break;
    }
  }
  return found;
}

}  // namespace

extern constexpr Rule rule{
    .name = "lto-drops-floating-point-flags",
    .summary = "Device link-time optimisation ignores a floating-point flag",
    .explanation = explanation,
    .check = check,
};

}  // namespace cuweld::diagnose::rules::lto_drops_floating_point_flags
