// Recognises the files of a CUDA toolkit, wherever it is installed.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"

namespace cuweld::migrate {

// Returns "cublas" for both "/opt/lib/libcublas.so.13" and "-lcublas".
std::string library_name(std::string_view library);

bool is_toolkit_library(std::string_view name);

// Whether this is one of the system libraries that the static CUDA runtime needs.
bool is_runtime_dependency(std::string_view name);

// Whether a directory has the headers or libraries of any toolkit.
bool is_toolkit_directory(const std::filesystem::path& directory);

// The toolkit that FindCUDA found, as opposed to any other on the machine.
struct FoundToolkit {
  std::vector<std::filesystem::path> files;

  // Whether a directory has this toolkit's headers or libraries, or symlinks to them.
  bool is_in(const std::filesystem::path& directory) const;
};

FoundToolkit toolkit_found_by_findcuda(const project::Project& project);

}  // namespace cuweld::migrate
