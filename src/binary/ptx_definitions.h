// Comparing the definitions that two files of PTX give to one name.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "os/hash.h"

namespace cuweld::binary {

// For each function and variable that other files can see, a hash of its definition and of the
// file-local ones that it reaches. Line numbers do not count, nor do the names that the compiler
// makes up. The caller must first take the module id out of the text.
//
// All `extern __shared__` arrays of a module have one address, and so one alignment. That counts as
// the definition of the name `.shared`.
std::map<std::string, os::Digest> hash_ptx_definitions(std::string_view text);

}  // namespace cuweld::binary
