// What a configure preset means. CMake is asked, since presets inherit, include and expand macros.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::builder {

struct ConfigurePreset {
  std::filesystem::path folder;  // It is empty if the preset names none.
  bool names_make_program = false;
};

// Throws os::Error, with a list of the presets, if there is no preset of that name.
ConfigurePreset ask_configure_preset(const std::filesystem::path& source, const std::string& name);

// The names in one of CMake's listings of presets.
std::vector<std::string> listed_presets(std::string_view listing);

}  // namespace cuweld::builder
