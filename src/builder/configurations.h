// Debug, Release and their like, in a folder that has been configured.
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
  bool is_generators_default = false;  // Naming it would leave out other CMAKE_DEFAULT_CONFIGS.
};

// The one that is `wanted`, in any case. If that is empty: the project's default, or else Release
// if `prefers_release`, or else the first. Throws os::Error if the project has no such one.
Configuration choose_configuration(const project::CMakeRun& run, const std::string& wanted,
                                   bool prefers_release);

// If the project built another than `wanted`, or has no flags for it.
std::optional<report::Warning> check_configuration(const project::Project& project,
                                                   const std::string& wanted);

}  // namespace cuweld::builder
