// What the parts of a build share about CMake and its build folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "os/process.h"
#include "project/variables.h"

namespace cuweld::builder {

os::Command cmake(std::vector<std::string> arguments);

// Empty for a folder that was never configured.
project::Cache cache_of(const std::filesystem::path& build);

bool is_below(const std::filesystem::path& file, const std::filesystem::path& folder);

// Whether a script is neither CMake's nor cuweld's. It may lie outside the project.
bool is_users(const project::Script& script, const std::filesystem::path& build,
              const project::Cache& cache);

}  // namespace cuweld::builder
