// `cuweld new` creates a project from a template. The templates are the installed examples.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cuweld::scaffold {

// In alphabetical order.
std::vector<std::string> template_names();

// Copies a template into `directory`, as a project named after the directory, and returns the new
// files. If any of them exists already it writes nothing, and throws os::Error.
std::vector<std::filesystem::path> create(const std::filesystem::path& directory,
                                          const std::string& template_name);

}  // namespace cuweld::scaffold
