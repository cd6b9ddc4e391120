#include <fmt/format.h>

#include "diagnose/edits/conditions.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"
#include "diagnose/rules/shared/separable_compilation.h"

namespace cuweld::diagnose::rules::template_kernel_in_other_file {
namespace {

constexpr std::string_view explanation = R"(
Since CUDA 13, the host stub that launches a template kernel is private to the file that
instantiates it, unless separable compilation is on. A launch from any other file is an undefined
reference, even after an explicit instantiation.

## How to fix

```cmake
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
```

Or move the kernel's definition into its header, or give nvcc `-static-global-template-stub=false`.
)";

Diagnoses check(const Context& context) {
  Diagnoses found;
  for (const HiddenSymbol& symbol : hidden_symbols(context)) {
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
    suggest_separable(diagnosis, context.project, targets);
    std::vector<Edits> flags;
    for (const Target* target : targets) {
      flags.push_back(add_cuda_flag(*target, "-static-global-template-stub=false"));
    }
    diagnosis.add_fix("let other files see the stubs of template kernels", flags);
    // Before CUDA 13 the stubs are visible to other files anyway.
    for (report::Fix& fix : diagnosis.fixes) {
      fix.edits = if_toolkit_at_least(context.project, targets.front()->declaration(), {13, 0},
                                      std::move(fix.edits));
    }
    std::erase_if(diagnosis.fixes, [](const report::Fix& fix) { return fix.edits.empty(); });
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const Message& message) {
  if (os::contains(message.text, "-static-global-template-stub")) return Likelihood::certain;
  const bool is_template =
      message.tool == Tool::host_linker && message.problem == Problem::undefined_symbol &&
      os::contains(message.subject, "void ") && os::contains(message.subject, ">(");
  return possible_if(is_template);
}

}  // namespace

extern constexpr Rule rule{
    .name = "template-kernel-in-other-file",
    .summary = "A template kernel is launched from a file that does not define it",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
    .absorbs = ineffective_setting_rules,
};

}  // namespace cuweld::diagnose::rules::template_kernel_in_other_file
