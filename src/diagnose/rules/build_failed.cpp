#include <optional>

#include "diagnose/rule.h"
#include "diagnose/rules/shared/unexplained_failures.h"
#include "os/process.h"

namespace cuweld::diagnose::rules::build_failed {
namespace {

constexpr std::string_view explanation = R"(
A step of the build failed, and no other rule knows why. The finding gives the first error of that
step. Most often the fault is in the source code.

A `cuweld: ignore` comment cannot suppress this finding.

## How to fix

Fix the error that the message describes, and check again.
)";

Diagnoses check(const Context& context) {
  const std::optional<os::Outcome>& built = context.project.run().built;
  return built ? unexplained_failures(context, *built) : Diagnoses{};
}

}  // namespace

extern constexpr Rule rule{
    .name = "build-failed",
    .summary = "The build fails for a reason that no other rule explains",
    .explanation = explanation,
    .check = check,
};

}  // namespace cuweld::diagnose::rules::build_failed
