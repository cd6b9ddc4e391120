#include <fmt/format.h>

#include <algorithm>

#include "arch/version.h"
#include "diagnose/linkage.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "diagnose/versions.h"
#include "nvcc/arguments.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::lto_drops_floating_point_flags {
namespace {

constexpr std::string_view explanation = R"(
Under device link-time optimisation, machine code is made at the link. There `--fmad=false` and
flush-to-zero, which is part of `--use_fast_math`, are dropped without a word, even if the link
repeats them. The results then differ from those of a build without LTO. CUDA 12.0 and 12.1 keep
the flags.

## Cure

Name the link's optimisation level, which makes it honour the flags:

```cmake
target_link_options(app PRIVATE $<DEVICE_LINK:-Xnvlink=-Xnvvm=-opt=3>)
```
)";

constexpr arch::Version first_affected{12, 2};
constexpr std::string_view cure = "$<DEVICE_LINK:-Xnvlink=-Xnvvm=-opt=3>";

// The name of an option that the link would drop, or nothing.
std::string dropped_option(const nvcc::Arguments& arguments) {
  if (!arguments.uses_lto()) return {};
  if (arguments.last("fmad") == "false") return "fmad";
  if (arguments.last("ftz") == "true") return "ftz";
  return arguments.has("use_fast_math") && !arguments.has("ftz") ? "use_fast_math" : "";
}

bool drops_flags(const project::Step& link) {
  const nvcc::Arguments arguments(link.arguments);
  return arguments.uses_lto() &&
         std::ranges::none_of(arguments.values("nvlink-options"), [](const std::string& option) {
           return os::contains(option, "-opt=");
         });
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  const auto version = arch::Version::parse(project.tools().cuda_version);
  if (version && *version < first_affected) return {};
  std::vector<Diagnosis> found;
  for (const project::Target* target : project.targets()) {
    if (!target->device_link || !drops_flags(*target->device_link)) continue;
    for (const project::Compile* compile : compiles_in(*target)) {
      const std::string option =
          compile->is_cuda() ? dropped_option(nvcc::Arguments(compile->arguments)) : "";
      if (option.empty()) continue;
      Diagnosis diagnosis{{.severity = report::Severity::warning}};
      diagnosis.message = fmt::format("the link-time optimisation of `{}` drops {}", target->name,
                                      option == "fmad" ? "`--fmad=false`" : "flush-to-zero");
      diagnosis.help = fmt::format("target_link_options({} PRIVATE {})", target->name, cure);
      for (const char* dashes : {"-", "--"}) {
        for (const project::Trail& trail : project.origins(*compile, dashes + option))
          diagnosis.blame(trail);
      }
      diagnosis.relate(*target, fmt::format("`{}` is linked with LTO", target->name));
      offer(diagnosis,
            fmt::format("make the device link of `{}` keep floating-point flags", target->name),
            {from_toolkit(
                project, target->declaration(), first_affected,
                after(target->declaration(), fmt::format("target_link_options({} PRIVATE {})",
                                                         written_name(*target), cure)))});
      found.push_back(std::move(diagnosis));
      break;
    }
  }
  return found;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "lto-drops-floating-point-flags",
      .summary = "Device link-time optimisation ignores a floating-point flag",
      .explanation = explanation,
      .check = check,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::lto_drops_floating_point_flags
