#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "os/files.h"
#include "os/sandbox.h"
#include "project/mirror.h"
#include "project/project.h"

namespace cuweld::project {

// The canonical path of the project that a user has named by its folder or its CMakeLists.txt.
// Throws os::Error if there is no such project, or no CMake.
std::filesystem::path project_folder(const std::filesystem::path& given);

// A scratch copy of a project, to configure, build and edit, in a sandbox: see docs/sandbox.md. The
// copy's path ends in the original's, so that a project which reaches for "../common" finds it.
//
// From the first one on, this process can write real files only through os::outside_sandbox().
class Workspace {
 public:
  // Throws os::Error if the folder has no CMakeLists.txt, or there is no CMake.
  Workspace(const std::filesystem::path& folder, std::vector<std::string> cmake_arguments);

  const std::filesystem::path& original() const { return original_; }
  const std::filesystem::path& source() const { return source_; }
  std::filesystem::path build() const { return mirror_.root().parent_path() / "build"; }

  // Configures as if for the first time. If that succeeds and `with_build` is set, builds all that
  // can be built. May be called again after editing the copy: unchanged objects are kept, and the
  // warnings that they gave are repeated.
  Run run(bool with_build, const os::LineHandler& on_line = {});

  // The two halves of run(). Unless `afresh`, the cache of the last configure is kept. Both
  // throw os::Error for a failure that the sandbox caused.
  Run configure(bool afresh, const os::LineHandler& on_line = {});
  os::Outcome build_all(const Project& configured, const os::LineHandler& on_line = {});

  // The files and folders that configures have added to the copy and the build folder, less
  // CMake's own bookkeeping, FetchContent's downloads and Git's checkouts.
  const std::set<std::filesystem::path>& made_by_configures() const { return made_by_configures_; }

  const std::vector<std::string>& cmake_arguments() const { return cmake_arguments_; }
  void set_cmake_arguments(std::vector<std::string> all) { cmake_arguments_ = std::move(all); }

  // A path or a message, with the copy's paths turned into the original's.
  std::string in_original(std::string text) const;

 private:
  std::filesystem::path path_in_copy(const std::filesystem::path& given);
  os::Command cmake(std::vector<std::string> arguments) const;
  Run configure_once(bool afresh, const os::LineHandler& on_line);
  os::Outcome build_once(const os::LineHandler& on_line);

  // Copies what a step lacked or could not write. Returns whether to run it again.
  bool extend_copy(const os::Outcome& outcome, const std::set<std::filesystem::path>& named = {});

  std::filesystem::path original_;
  std::vector<std::string> cmake_arguments_;
  os::Sandbox sandbox_;
  Mirror mirror_;
  std::filesystem::path source_;
  std::set<std::filesystem::path> made_by_configures_;
  std::map<std::string, std::string> printed_by_object_;
};

}  // namespace cuweld::project
