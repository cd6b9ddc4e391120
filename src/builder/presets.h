// What a preset means. CMake is asked about a configure preset, since presets inherit, include and
// expand macros. It cannot print a build preset, so those are read from the files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cuweld::builder {

struct ConfigurePreset {
  std::filesystem::path folder;  // It is empty if the preset names none.
  bool names_make_program = false;
};

// Throws os::Error, with a list of the presets, if there is no preset of that name.
ConfigurePreset ask_configure_preset(const std::filesystem::path& source, const std::string& name);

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
