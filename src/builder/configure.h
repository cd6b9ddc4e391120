#pragma once

#include "builder/build.h"

namespace cuweld::builder {

// Configures the run's build directory, unless it is up to date. With `may_use_ninja`, a new
// directory defaults to Ninja. Throws os::Error if CMake fails before it reads the project.
os::Outcome configure(const Request& request, const project::CMakeRun& run, bool may_use_ninja,
                      const os::LineHandler& on_line);

}  // namespace cuweld::builder
