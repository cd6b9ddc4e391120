// Makes any CMake project compile through the launcher, without a change to its files.
#pragma once

#include <filesystem>
#include <string>

#include "os/process.h"

namespace cuweld::builder {

// Writes the hook into `folder`, and adds it to a configure command that is otherwise complete. The
// hook stays, so that a configure that the build tool starts gives the same commands.
void add_launcher_hook(os::Command& configure, const std::filesystem::path& folder);

// Sets a default for CMAKE_BUILD_TYPE or CMAKE_GENERATOR in the environment, so that an argument or
// a preset overrides it. The hook removes it from the environment again.
void add_default(os::Command& configure, const std::string& variable, const std::string& value);

}  // namespace cuweld::builder
