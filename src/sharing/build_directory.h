// What the launchers of one build share on this machine.
#pragma once

#include <filesystem>

namespace cuweld::sharing {

enum class Role { launcher, driver };  // The driver is `cuweld build`, which starts the launchers.

// A private directory whose path all launchers of one build agree on. A build is the outermost
// Make, Ninja or cuweld above this process, or else its process group. Throws os::Error.
std::filesystem::path build_directory(Role role);

// Creates it if need be, and then removes those of old builds. Returns whether it exists.
bool create_build_directory(const std::filesystem::path& directory);

}  // namespace cuweld::sharing
