#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "arch/architecture.h"
#include "arch/version.h"

namespace cuweld::nvcc {

// An nvcc that the search found, or that a setting names.
struct Candidate {
  std::filesystem::path nvcc;
  std::string origin;             // "CUDACXX", "PATH", "/usr/local/cuda", "pip"...
  std::filesystem::path symlink;  // The symlink from outside the toolkit that led to it, if any.
};

// nvcc does not work through such a symlink, because it looks for the rest of its toolkit beside
// the path that it was started by.
bool is_symlink_outside_toolkit(const std::filesystem::path& nvcc);

// Every nvcc on this machine, each file once, in the order of cmake/detail/find_nvcc.cmake, so the
// package picks the first. If CUDACXX names a missing file it is still listed, as CMake stops
// there.
std::vector<Candidate> find_toolkits();

// An installed toolkit, as its own nvcc and headers describe it.
struct Toolkit {
  std::filesystem::path nvcc;
  std::filesystem::path root;  // The parent of the real nvcc's bin/, behind symlinks and wrappers.
  arch::Version version;
  std::string full_version;                       // "12.6.85"
  std::vector<arch::Architecture> architectures;  // Ascending, with the `a` and `f` variants.
  std::optional<int> max_gcc;                     // The newest major versions that it accepts.
  std::optional<int> max_clang;
  std::vector<std::filesystem::path> library_directories;  // What nvcc passes as -L.

  bool supports(arch::Architecture architecture) const;
};

// Asks an nvcc about itself, which takes some tens of milliseconds. Throws os::Error if it does
// not run or is not nvcc.
Toolkit query_toolkit(const std::filesystem::path& nvcc);

}  // namespace cuweld::nvcc
