// Detects that a configure would only repeat the last one.
#pragma once

#include <string>

#include "os/file_status.h"
#include "os/process.h"
#include "project/project.h"

namespace cuweld::builder {

// Whether a script is the user's, rather than CMake's or cuweld's. It may be outside the project.
bool is_user_script(const project::Script& script, const std::filesystem::path& build,
                    const project::Cache& cache);

// A hash of the command, the environment, this program and each file that the last configure read
// or left for the next.
std::string configure_stamp(const os::Command& configure, const project::CMakeRun& run);

// Whether the configure that began at `start` depended only on what its stamp covers. That is not
// so if it globs, reads a file or runs a program, or if it may find next time what it did not find
// now.
bool is_repeatable(const os::Command& configure, const project::CMakeRun& run,
                   const project::Trace& trace, const os::Timestamp& start);

}  // namespace cuweld::builder
