// The files that a command may bring in, where no trace tells.
#pragma once

#include <filesystem>
#include <set>

#include "migrate/rewrite/survey.h"

namespace cuweld::migrate {

// For an include(), add_subdirectory() or find_package(): each existing file that the values which
// the project gives its variables lead to. The paths are canonical, and may lie outside the
// project.
std::set<std::filesystem::path> included_files(const Survey& survey, const listfile::File& file,
                                               const listfile::Command& command);

}  // namespace cuweld::migrate
