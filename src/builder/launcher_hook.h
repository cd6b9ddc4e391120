// Has a project that may never have heard of cuweld compile through the launcher.
#pragma once

#include <filesystem>
#include <string>

#include "os/process.h"

namespace cuweld::builder {

// Writes the hook into `folder`, and adds it to a configure command that is otherwise complete. The
// hook stays, so that a configure that the build tool starts gives the same commands.
void add_launcher_hook(os::Command& configure, const std::filesystem::path& folder);

// Gives CMAKE_BUILD_TYPE or CMAKE_GENERATOR a default by way of the environment, where an argument
// and a preset win. The hook takes it out again.
void add_default(os::Command& configure, const std::string& variable, const std::string& value);

}  // namespace cuweld::builder
