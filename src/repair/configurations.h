// The other ways to configure a project that an edit may have changed.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "project/project.h"
#include "repair/change.h"

namespace cuweld::repair {

struct Configuration {
  std::string label;                   // "USE_CUDA=OFF", or "BUILD_TESTS=ON GPU_TESTS=ON".
  std::vector<std::string> arguments;  // -D arguments, to go after those that the user gave.

  std::vector<std::string> after(std::vector<std::string> given) const {
    given.insert(given.end(), arguments.begin(), arguments.end());
    return given;
  }
};

struct Configurations {
  std::vector<Configuration> listed;   // Those nearest to the edited lines come first.
  std::vector<Configuration> omitted;  // Those past the bound. A report must name them.
};

// Each costs two configures.
inline constexpr std::size_t most_configurations = 24;

// Flips, one at a time, each option or cache variable that governs
//
// - the changed commands: the if(), elseif() and else() around them, an earlier return(), and the
//   same around each add_subdirectory(), include() or call of a function that leads there;
// - any command, run or not, that names a target, source or variable which the changes affect, or
//   that sets flags for a whole directory;
// - the variables that any of those read, and so on.
//
// An option that is tested inside a branch not taken comes with the settings that reach its test.
// A string takes each value that it is compared with or offers in STRINGS. A package or a language
// that the project can do without is flipped by hiding it, as CMAKE_DISABLE_FIND_PACKAGE_<name>
// does. The list is read from the text, so a configuration in it may well fail to configure.
//
// `project` is traced from the files as they are before the changes, and need not have configured.
// The disk may hold either version.
Configurations other_configurations(const project::Project& project,
                                    const std::vector<Change>& changes,
                                    std::size_t most = most_configurations);

}  // namespace cuweld::repair
