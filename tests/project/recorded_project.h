// Loads a recording that record.py made, for unit tests that run neither CMake nor nvcc.
//
// The sources are real files in a scratch directory, so rules can read and edit them. The objects
// and binaries are empty files, and the toolkit and the compilers have paths that do not exist.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "os/files.h"
#include "os/text.h"
#include "project/readers/read_project.h"

namespace cuweld::project {

class RecordedProject {
 public:
  // `recording` is relative to tests/, as in "project/recordings/layers.txt".
  explicit RecordedProject(const std::filesystem::path& recording)
      : project_(load(CUWELD_TESTS_FOLDER / recording, folder_.path())) {}

  const Project& operator*() const { return project_; }
  const Project* operator->() const { return &project_; }

 private:
  static std::map<std::string, std::string> split_parts(std::string_view text) {
    std::map<std::string, std::string> parts;
    for (std::string name; !text.empty();) {
      const std::string_view line = os::take_line(text);
      if (line.starts_with("==> ") && line.ends_with(" <==")) {
        parts[name = line.substr(4, line.size() - 8)];
      } else {
        parts[name].append(line) += '\n';
      }
    }
    return parts;
  }

  // The first line is the exit status.
  static os::Outcome outcome_of(const std::string& part) {
    return {std::stoi(part), part.substr(part.find('\n') + 1)};
  }

  static Project load(const std::filesystem::path& file, const std::filesystem::path& root) {
    const auto parts = split_parts(os::replace_all(os::read_file(file), "@ROOT@", root.string()));
    for (const auto& [name, text] : parts) {
      if (!os::starts_with_one_of(name, {"source/", "build/"})) continue;
      std::filesystem::create_directories((root / name).parent_path());
      os::write_file(root / name, text);
    }
    CMakeRun run{.source = root / "source",
                 .build = root / "build",
                 .configured = outcome_of(parts.at("configure output"))};
    if (parts.contains("build output")) run.built = outcome_of(parts.at("build output"));
    ProjectData data = read_configure(std::move(run));
    if (parts.contains("commands")) read_build_commands(data, parts.at("commands"));
    return Project(std::move(data));
  }

  os::ScratchFolder folder_;
  Project project_;
};

}  // namespace cuweld::project
