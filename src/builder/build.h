// `cuweld build`: configures and builds a project in a folder that the user keeps.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "os/process.h"
#include "project/project.h"
#include "report/summary.h"

namespace cuweld::builder {

// Whatever is empty or zero is left to the preset, to the build folder's cache, or to the default.
struct Request {
  std::filesystem::path source;
  std::filesystem::path build;  // Default: `build` in the source folder.
  std::string architectures;    // As the user wrote them: "sm_80,9.0".
  std::string configuration;    // Default: the project's, or else Release.
  std::string preset;
  unsigned jobs = 0;
  std::vector<std::string> cmake_arguments;
  std::filesystem::path timeline_log;  // Where the launchers note their steps.
};

// Configures, unless the last configure still holds, and builds if that succeeded. `on_line` gets
// what the tools print. Throws os::Error if the request is wrong or CMake cannot start on it.
project::CMakeRun build(const Request& request, const os::LineHandler& on_line);

// Where the project that came of a request did not do as --config or --arch said.
std::vector<report::Warning> unmet_options(const Request& request, const project::Project& project);

}  // namespace cuweld::builder
