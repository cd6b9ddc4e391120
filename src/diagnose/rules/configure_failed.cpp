#include "diagnose/rule.h"
#include "diagnose/rules/shared/unexplained_failures.h"

namespace cuweld::diagnose::rules::configure_failed {
namespace {

constexpr std::string_view explanation = R"(
CMake stopped with an error whose cause no other rule knows. The finding gives CMake's first error,
at the line of the project that led to it. The rules that need compile commands have not run.

A `cuweld: ignore` comment cannot suppress this finding.

## How to fix

Fix the error that the message describes, and check again. If the project needs arguments to
configure, give them after `--`:

```sh
cuweld check . -- -DWITH_CUDA=ON
```
)";

Diagnoses check(const Context& context) {
  return unexplained_failures(context, context.project.run().configured);
}

}  // namespace

extern constexpr Rule rule{
    .name = "configure-failed",
    .summary = "CMake fails for a reason that no other rule explains",
    .explanation = explanation,
    .check = check,
};

}  // namespace cuweld::diagnose::rules::configure_failed
