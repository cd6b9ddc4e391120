#pragma once

#include <optional>

#include "launcher/compile/recipe.h"
#include "plan/executor.h"

namespace cuweld::launcher {

// A step's command as an errand. Empty if it is cheap, or another machine could not give the same
// bytes. Its inputs must be there.
std::optional<plan::RemoteStep> as_errand(const Recipe& recipe, const Step& step,
                                          const os::Command& command);

}  // namespace cuweld::launcher
