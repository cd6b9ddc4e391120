#pragma once

#include "builder/build.h"

namespace cuweld::builder {

// Configures the run's folder, unless that would change nothing. With `may_use_ninja`, that is a
// new folder's default generator. Throws os::Error if CMake does not get as far as the project.
os::Outcome configure(const Request& request, const project::CMakeRun& run, bool may_use_ninja,
                      const os::LineHandler& on_line);

}  // namespace cuweld::builder
