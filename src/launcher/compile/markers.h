// The paths in line markers, by which two checkouts' preprocessed texts differ.
#pragma once

#include <string>
#include <string_view>

#include "launcher/compile/roots.h"
#include "os/hash.h"

namespace cuweld::launcher {

// A marker's name as a path. NVIDIA's tools and Clang write what is not ASCII in octal.
std::string unescaped(std::string_view name);

struct RootlessText {
  os::Digest digest;    // Of every byte, but for the roots with which quoted paths begin.
  Anchors anchors = 0;  // Those roots.
};

RootlessText without_roots(std::string_view text, const Roots& roots);

// What cudafe++ or cicc wrote in one checkout, with the line markers of another.
std::string with_markers_moved(std::string_view text, const Roots& from, const Roots& to);

// The file of the last marker before that offset that names one.
std::string file_at(std::string_view text, std::size_t offset);

}  // namespace cuweld::launcher
