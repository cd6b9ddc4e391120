// Makes a configure leave in its build folder all that a Project is read from.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "os/process.h"

namespace cuweld::project {

// Runs `configure` with the arguments and environment that the model needs, cuweld_DIR among them.
// It says no more than a plain one would. Works with any generator or preset.
os::Outcome run_recorded(os::Command configure, const std::filesystem::path& build,
                         const os::LineHandler& on_line);

// Whether the recorded configure ran a command of the project.
bool reached_project(const std::filesystem::path& build);

// The files that CMake says the last successful configure read.
std::vector<std::filesystem::path> configure_inputs(const std::filesystem::path& build);

// The configurations that it generated, however they were set. A lone one may have no name.
std::vector<std::string> generated_configurations(const std::filesystem::path& build);

// The CMake package that was installed with this program.
std::filesystem::path package_folder();

std::filesystem::path trace_file(const std::filesystem::path& build);

// The index of the File API's latest answer, or an empty path.
std::filesystem::path newest_reply(const std::filesystem::path& build);

}  // namespace cuweld::project
