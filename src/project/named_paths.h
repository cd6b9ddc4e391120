// The paths that a run of CMake was given, or has named. They tell what a copy lacks, and protect
// nothing.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "project/mirror.h"
#include "project/project.h"

namespace cuweld::project {

// The real paths of the places in the mirror that a configure's commands received.
std::set<std::filesystem::path> paths_in_trace(const Trace& trace, const Mirror& mirror);

// The same for messages. A relative path there may mean anything of its name that was not copied.
std::set<std::filesystem::path> paths_in_output(std::string_view output, const Mirror& mirror);

// The files that a build declares it will make.
std::vector<std::filesystem::path> outputs_of(const Project& project);

// One of CMake's arguments, with each absolute path of its value, which may be a list, replaced.
std::string with_paths_replaced(
    const std::string& argument,
    const std::function<std::filesystem::path(const std::filesystem::path&)>& replace);

}  // namespace cuweld::project
