#pragma once

#include <optional>

#include "launcher/compile/plan.h"

namespace cuweld::launcher {

// What another machine needs to run `words` as that step. Empty if the step is cheap, or if another
// machine could not give the same bytes.
std::optional<plan::RemoteStep> as_remote_step(const CompilePlan& plan, const PlannedStep& step,
                                               const Words& words);

}  // namespace cuweld::launcher
