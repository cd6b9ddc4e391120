// What a configure preset means. CMake is asked, since presets inherit, include and expand macros.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::builder {

struct ConfigurePreset {
  std::filesystem::path folder;  // Empty if it names none.
  bool names_make_program = false;
};

// Throws os::Error, with the presets that there are, if it is not one of them.
ConfigurePreset ask_configure_preset(const std::filesystem::path& source, const std::string& name);

// The names in one of CMake's listings of presets.
std::vector<std::string> listed_presets(std::string_view listing);

}  // namespace cuweld::builder
