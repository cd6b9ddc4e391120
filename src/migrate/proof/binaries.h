// Records what a build has produced.
#pragma once

#include <string>

#include "migrate/proof/snapshot.h"
#include "project/project.h"

namespace cuweld::migrate {

// Makes a record for each library, executable, and PTX, cubin or fatbin file.
Snapshot record_binaries(const project::Project& project);

// Removes the module ids that nvcc puts into the mangled names of file-local symbols. They can
// change from one compile to the next.
std::string without_module_ids(std::string name);

}  // namespace cuweld::migrate
