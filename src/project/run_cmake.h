// Runs CMake so that it leaves in the build directory everything that readers/ needs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "os/process.h"

namespace cuweld::project {

// A `cmake` command whose tools print in the form that buildlog/ reads.
os::Command cmake_command(std::vector<std::string> arguments);

// Runs `configure` with a trace, the File API queries and cuweld_DIR. Its output is the same as
// that of a plain configure. It works with any generator or preset.
os::Outcome run_traced_configure(os::Command configure, const std::filesystem::path& build,
                                 const os::LineHandler& on_line = {});

// Whether the last traced configure executed any command of the project.
bool reached_project(const std::filesystem::path& build);

// The directory of the CMake package that was installed with this program.
std::filesystem::path package_folder();

// The directory in which cuweld keeps its own files for a build, and the trace in it.
inline std::filesystem::path state_folder(const std::filesystem::path& build) {
  return build / ".cuweld";
}
inline std::filesystem::path trace_file(const std::filesystem::path& build) {
  return state_folder(build) / "trace.json";
}

}  // namespace cuweld::project
