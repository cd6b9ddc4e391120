// Chooses and checks the configuration, such as Debug or Release, of a configured build directory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "project/project.h"
#include "report/summary.h"

namespace cuweld::builder {

// What a multi-configuration generator is to build.
struct Configuration {
  std::string name;
  bool is_generators_default =
      false;  // Passing --config would skip the other CMAKE_DEFAULT_CONFIGS.
};

// Finds `wanted`, ignoring case, and throws os::Error if the project lacks it. If `wanted` is
// empty, this takes the project's default, or else Release if `prefers_release`, or else the first.
Configuration choose_configuration(const project::CMakeRun& run, const std::string& wanted,
                                   bool prefers_release);

// Warns if the project built a configuration other than `wanted`, or has no flags for it.
std::optional<report::Warning> check_configuration(const project::Project& project,
                                                   const std::string& wanted);

}  // namespace cuweld::builder
