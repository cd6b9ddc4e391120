#include "builder/configure_preset.h"

#include <fmt/format.h>

#include "os/error.h"
#include "os/files.h"
#include "os/process.h"
#include "os/text.h"

namespace cuweld::builder {

namespace fs = std::filesystem;

// Each name is in quotes on an indented line.
std::vector<std::string> listed_presets(std::string_view listing) {
  std::vector<std::string> names;
  for (const std::string& line : os::split(listing, "\r\n")) {
    if (line.starts_with("  \"")) names.push_back(line.substr(3, line.find('"', 3) - 3));
  }
  return names;
}

ConfigurePreset ask_configure_preset(const fs::path& source, const std::string& name) {
  // With -N, CMake runs an initial-cache script but configures nothing.
  const os::ScratchFolder scratch;
  const fs::path script = scratch.path() / "ask.cmake";
  os::write_file(script, R"(file(WRITE "${CMAKE_CURRENT_LIST_DIR}/folder" "${CMAKE_BINARY_DIR}")
file(WRITE "${CMAKE_CURRENT_LIST_DIR}/make" "${CMAKE_MAKE_PROGRAM}")
)");
  const os::Outcome outcome = os::run({.arguments = {"cmake", "-N", "-S", source.string(),
                                                     "--preset=" + name, "-C", script.string()},
                                       .directory = scratch.path()});

  if (!fs::exists(scratch.path() / "folder")) {
    const std::vector<std::string> known = listed_presets(outcome.output);
    if (known.empty() || os::has(known, name)) {
      throw os::Error(fmt::format("CMake cannot use the preset {}: {}", name,
                                  fmt::join(os::split(outcome.output, "\r\n"), " ")),
                      "mend CMakePresets.json, or leave out --preset");
    }
    throw os::Error(fmt::format("the project has no configure preset named {}", name),
                    fmt::format("it has {}", fmt::join(known, ", ")));
  }
  const fs::path folder = os::read_file(scratch.path() / "folder");
  std::error_code missing;
  return {.folder = fs::equivalent(folder, scratch.path(), missing) ? fs::path() : folder,
          .names_make_program = !os::read_file(scratch.path() / "make").empty()};
}

}  // namespace cuweld::builder
