// Hashes PTX definitions, to find a name that two files define differently.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "os/hash.h"

namespace cuweld::binary {

// Hashes each externally visible function and variable, together with the file-local definitions
// that it refers to. Line numbers and compiler-generated names do not affect the hash. The caller
// must first remove the module id from the text.
//
// All `extern __shared__` arrays of a module have the same address, and so the same alignment. That
// alignment is hashed under the name `.shared`.
std::map<std::string, os::Digest> hash_ptx_definitions(std::string_view text);

}  // namespace cuweld::binary
