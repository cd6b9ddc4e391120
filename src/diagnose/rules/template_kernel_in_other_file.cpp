#include <fmt/format.h>

#include "diagnose/attempts.h"
#include "diagnose/hidden.h"
#include "diagnose/linking.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "diagnose/separable.h"
#include "diagnose/versions.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::template_kernel_in_other_file {
namespace {

constexpr std::string_view explanation = R"(
Since CUDA 13, the host stub that launches a template kernel is private to the file that
instantiates it, unless separable compilation is on. A launch from any other file is an undefined
reference, even after an explicit instantiation.

## Cure

```cmake
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
```

Or move the kernel's definition into its header, or give nvcc `-static-global-template-stub=false`.
)";

std::vector<Diagnosis> check(const Context& context) {
  std::vector<Diagnosis> found;
  for (const Hidden& symbol : hidden_symbols(context)) {
    if (!symbol.is_device_code || symbol.library || !os::contains(symbol.name, "<")) continue;
    Compiles involved{symbol.definer};
    if (symbol.user && symbol.user->is_cuda()) involved.push_back(symbol.user);
    const Targets targets = whole_program_targets(involved);
    if (targets.empty()) continue;

    Diagnosis diagnosis = symbol.diagnosis(context, place_of(*targets.front()));
    diagnosis.message = fmt::format(
        "the template kernel `{}` is private to {}, because `{}` is built without separable "
        "compilation",
        symbol.name, symbol.definer->source.filename().string(), targets.front()->name);
    prescribe_separable(diagnosis, context.project, targets);
    std::vector<Edits> flags;
    for (const project::Target* target : targets) {
      flags.push_back(add_cuda_flag(*target, "-static-global-template-stub=false"));
    }
    offer(diagnosis, "let other files see the stubs of template kernels", flags);
    // Earlier toolkits share the stubs by themselves.
    for (report::Fix& fix : diagnosis.fixes) {
      fix.edits = from_toolkit(context.project, targets.front()->declaration(), {13, 0},
                               std::move(fix.edits));
    }
    std::erase_if(diagnosis.fixes, [](const report::Fix& fix) { return fix.edits.empty(); });
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  if (os::contains(message.text, "-static-global-template-stub")) return Likelihood::certain;
  const bool is_template = message.tool == buildlog::Tool::host_linker &&
                           message.problem == buildlog::Problem::undefined_symbol &&
                           os::contains(message.subject, "void ") &&
                           os::contains(message.subject, ">(");
  return is_template ? Likelihood::possible : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "template-kernel-in-other-file",
      .summary = "A template kernel is launched from a file that does not define it",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
      .absorbs = rules_about_attempts(),
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::template_kernel_in_other_file
