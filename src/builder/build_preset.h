// CMake applies a build preset, but will not say what it holds. So that much is read from the
// files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cuweld::builder {

struct BuildPreset {
  std::string configure_preset;
  std::string configuration;        // May be empty.
  bool has_native_options = false;  // They suit one build tool only.
};

// Empty unless CMake offers one of that name.
std::optional<BuildPreset> find_build_preset(const std::filesystem::path& source,
                                             const std::string& name);

// The text of one CMakePresets.json that means in any folder what the project's files mean in
// `source`, but whose configure preset `name` has the folder `build`. Only the newest releases of
// CMake take a folder beside a build preset.
std::string presets_with_folder(const std::filesystem::path& source, const std::string& name,
                                const std::filesystem::path& build);

}  // namespace cuweld::builder
