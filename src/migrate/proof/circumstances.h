#pragma once

#include "migrate/proof/harmless.h"
#include "migrate/proof/settings.h"
#include "project/project.h"

namespace cuweld::migrate {

// Reads the sources of a project's compiles, and the headers that they name in any include folder
// but the toolkit's. The result does not refer to the project.
Circumstances circumstances_of(const project::Project& project, const Snapshot& commands,
                               Toolkit toolkit);

}  // namespace cuweld::migrate
