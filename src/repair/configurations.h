// The other ways to configure a project that an edit may have changed.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "project/project.h"
#include "repair/change.h"

namespace cuweld::repair {

// Values of cache variables.
using Settings = std::map<std::string, std::string>;

struct Configuration {
  std::string label;                   // "USE_CUDA=OFF", or "BUILD_TESTS=ON GPU_TESTS=ON".
  std::vector<std::string> arguments;  // -D arguments, to go after those that the user gave.
  Settings settings;                   // The same as names and values.

  std::vector<std::string> after(std::vector<std::string> given) const {
    given.insert(given.end(), arguments.begin(), arguments.end());
    return given;
  }
};

struct Configurations {
  std::vector<Configuration> listed;   // Those nearest to the edited lines come first.
  std::vector<Configuration> omitted;  // Those past the limit. A report must name them.
};

// Each configuration costs two configures.
inline constexpr std::size_t most_configurations = 24;

// Changes, one at a time, each option or cache variable that controls
//
// - the changed commands: the if(), elseif() and else() around them, an earlier return(), and the
//   same around each add_subdirectory(), include() or function call that leads there;
// - any command, executed or not, that names a target, source or variable which the changes affect,
//   or that sets flags for a whole directory;
// - the variables that any of those read, and so on.
//
// An option that is tested inside a branch not taken comes with the settings that reach its test. A
// string takes each value that it is compared with or lists in STRINGS. An optional package or
// language is hidden, as by CMAKE_DISABLE_FIND_PACKAGE_<name>. The list comes from the text of the
// project, so a configuration in it may fail to configure.
//
// `project` is the version before the changes, and need not have configured. Either version may be
// on disk.
Configurations other_configurations(const project::Project& project,
                                    const std::vector<Change>& changes,
                                    std::size_t most = most_configurations);

}  // namespace cuweld::repair
