// Reads a build directory, after a traced configure, into the model of project.h.
#pragma once

#include <filesystem>

#include "project/project.h"

namespace cuweld::project {

// Runs every reader. It asks Ninja for the commands, and nvcc for what the configure did not learn
// about the toolkit. It builds nothing, and opens no binary.
Project read_project(CMakeRun run);

// Reads what is known even after a failed configure: the cache, the trace and the messages. It runs
// no program.
ProjectData read_configure(CMakeRun run);

// Reads CMakeCache.txt. The result is empty if the directory was never configured.
Cache read_cache(const std::filesystem::path& build);

}  // namespace cuweld::project
