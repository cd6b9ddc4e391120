// The paths in line markers, which are all that two checkouts' preprocessed texts differ by.
#pragma once

#include <string>
#include <string_view>

#include "launcher/keys/base_dirs.h"
#include "os/hash.h"

namespace cuweld::launcher {

// Whether a line is one such as `# 12 "name" 1 3`.
inline bool is_line_marker(std::string_view line) {
  return line.size() > 2 && line.starts_with("# ") && line[2] >= '0' && line[2] <= '9';
}

// What stands between the quotes of such a line. Empty for any other line.
std::string_view quoted_name(std::string_view line);

// The name in a marker, as a path. NVIDIA's tools and Clang write bytes beyond ASCII in octal.
std::string unescaped(std::string_view name);

struct PortableHash {
  os::Digest digest;    // Of every byte, except for base directories at the start of a quoted path.
  BaseDirSet dirs = 0;  // Those that were left out.
};

PortableHash hash_without_base_dirs(std::string_view text, const BaseDirs& base_dirs);

// What cudafe++ or cicc wrote in one checkout, with the line markers of another.
std::string with_markers_moved(std::string_view text, const BaseDirs& from, const BaseDirs& to);

// The file that the text at an offset comes from, by the last marker before it.
std::string file_at(std::string_view text, std::size_t offset);

}  // namespace cuweld::launcher
