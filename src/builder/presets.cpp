#include "builder/presets.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "os/environment.h"
#include "os/error.h"
#include "os/files.h"
#include "os/process.h"
#include "os/text.h"

namespace cuweld::builder {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::string as_preset_text(const fs::path& path) {
  return os::replace_all(path.string(), "$", "${dollar}");
}

// The user's and the project's preset files and their includes, merged. CMake has validated them.
class PresetFiles {
 public:
  explicit PresetFiles(fs::path source) : source_(std::move(source)) {
    for (const char* name : {"CMakeUserPresets.json", "CMakePresets.json"}) {
      if (fs::exists(source_ / name)) add(source_ / name);
    }
  }

  json& all() { return all_; }

  json& preset(const char* kind, const json& name) {
    for (json& preset : all_[kind]) {
      if (preset.at("name") == name) return preset;
    }
    throw os::Error(fmt::format("cannot find the file of the preset {}", name.dump()),
                    "give a build folder with -B, which leaves build presets out");
  }

  // A build preset's own value, or else that of its first parent that has one, or null.
  json build_field(const json& name, const char* field) {
    const json& own = preset("buildPresets", name);
    if (own.contains(field) && !own[field].empty()) return own[field];
    for (const json& parent : own.value("inherits", json())) {
      if (json value = build_field(parent, field); !value.is_null()) return value;
    }
    return {};
  }

 private:
  void add(const fs::path& file) {
    if (!fs::exists(file) || !seen_.insert(fs::canonical(file)).second) return;
    json content = json::parse(os::read_file(file), nullptr, /*allow_exceptions=*/false,
                               /*ignore_comments=*/true);
    if (!content.is_object()) {
      throw os::Error(fmt::format("{} is not strict JSON", file.string()),
                      "mend it, or give a build folder with -B, which leaves build presets out");
    }
    expand_folders(content, file.parent_path());
    all_["version"] = std::max(all_["version"], content.at("version"));
    for (const char* kind : {"configurePresets", "buildPresets"}) {
      for (json& preset : content[kind]) all_[kind].push_back(std::move(preset));
    }
    for (const json& included : content["include"]) add(file.parent_path() / path_of(included));
  }

  // Expands the macros that would mean something else in another directory.
  void expand_folders(json& value, const fs::path& folder) const {
    if (value.is_structured()) {
      for (json& part : value) expand_folders(part, folder);
    } else if (value.is_string()) {
      for (const auto& [macro, path] : {std::pair("${sourceDir}", source_),
                                        {"${sourceParentDir}", source_.parent_path()},
                                        {"${sourceDirName}", source_.filename()},
                                        {"${fileDir}", folder}}) {
        value = os::replace_all(value, macro, as_preset_text(path));
      }
    }
  }

  // Expands the other macros that an include may use.
  static fs::path path_of(std::string included) {
    for (const std::string_view entry : os::whole_environment()) {
      const std::size_t equals = entry.find('=');
      included = os::replace_all(included, fmt::format("$penv{{{}}}", entry.substr(0, equals)),
                                 entry.substr(equals + 1));
    }
    for (std::size_t unset = 0; (unset = included.find("$penv{")) != std::string::npos;) {
      included.erase(unset, std::min(included.find('}', unset), included.size()) - unset + 1);
    }
    included = os::replace_all(included, "${hostSystemName}", "Linux");
    included = os::replace_all(included, "${pathListSep}", ":");
    return os::replace_all(included, "${dollar}", "$");
  }

  fs::path source_;
  std::set<fs::path> seen_;
  json all_ = {{"version", 1}};
};

// The names in one of CMake's listings of presets. Each is in quotes on an indented line.
std::vector<std::string> listed_presets(std::string_view listing) {
  std::vector<std::string> names;
  for (const std::string& line : os::split(listing, "\r\n")) {
    if (line.starts_with("  \"")) names.push_back(line.substr(3, line.find('"', 3) - 3));
  }
  return names;
}

}  // namespace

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

std::optional<BuildPreset> find_build_preset(const fs::path& source, const std::string& name) {
  const os::Outcome listing =
      os::run({.arguments = {"cmake", "--list-presets=build"}, .directory = source});
  if (!os::has(listed_presets(listing.output), name)) return std::nullopt;
  PresetFiles files(source);
  const auto text = [&](const char* field) {
    const json value = files.build_field(name, field);
    return value.is_string() ? value.get<std::string>() : "";
  };
  return BuildPreset{text("configurePreset"), text("configuration"),
                     !files.build_field(name, "nativeToolOptions").is_null()};
}

std::string presets_with_folder(const fs::path& source, const std::string& name,
                                const fs::path& build) {
  PresetFiles files(source);
  files.preset("configurePresets", name)["binaryDir"] = as_preset_text(build);
  return files.all().dump();
}

}  // namespace cuweld::builder
