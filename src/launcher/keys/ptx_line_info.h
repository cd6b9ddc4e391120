// What -lineinfo adds to PTX: `.file 1 "path"`, `.loc 1 line column`, and the names of inlined
// functions as lists of bytes in a section at the end.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "launcher/keys/base_dirs.h"
#include "os/hash.h"

namespace cuweld::launcher {

// The paths, by their numbers.
std::map<int, std::string> files_in_ptx(std::string_view ptx);

// The PTX that cicc would have written in another checkout.
std::string with_files_moved(std::string_view ptx, const BaseDirs& from, const BaseDirs& to);

// As with_module_id(), but in those lists of bytes too.
std::string with_module_id_in_ptx(std::string ptx, std::string_view old_id,
                                  std::string_view new_id);

// Hashes the lines of the preprocessor's output that a `.loc` points into, as they decide its
// columns. Files are matched without their directories, which may take in a few lines more.
os::Digest hash_of_located_lines(std::string_view ptx, std::string_view preprocessed);

}  // namespace cuweld::launcher
