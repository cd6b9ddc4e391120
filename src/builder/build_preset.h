// CMake applies a build preset but cannot print its contents, so they are read from the files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cuweld::builder {

struct BuildPreset {
  std::string configure_preset;
  std::string configuration;        // May be empty.
  bool has_native_options = false;  // Such options work with only one build tool.
};

// Returns nothing unless CMake lists a build preset of that name.
std::optional<BuildPreset> find_build_preset(const std::filesystem::path& source,
                                             const std::string& name);

// Merges the project's preset files into one CMakePresets.json that works from any directory, and
// in which the configure preset `name` builds in `build`. This is needed because only the newest
// CMake releases accept a directory together with a build preset.
std::string presets_with_folder(const std::filesystem::path& source, const std::string& name,
                                const std::filesystem::path& build);

}  // namespace cuweld::builder
