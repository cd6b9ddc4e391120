// A cache key for what cicc's front end hands to its back end.
//
// That is LLVM code which never leaves the process, but the front end also writes it as C, in the
// .gpu file. The key is that C without line numbers, and without the types and enumerators that
// only host code uses. The C lacks a few things, as tests/launcher/test_front_end.py shows:
//
//   - attributes such as __maxnreg__, __grid_constant__ and [[likely]], and the third argument of
//     __launch_bounds__. So any declaration with an attribute or a pragma that is not known to
//     show goes into the key from the source. If its argument may be computed, there is no key.
//   - the sign and payload of a NaN. If the code has one, all but the host's functions goes in.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/encoding.h"
#include "launcher/declarations/reader.h"
#include "launcher/keys/base_dirs.h"

namespace cuweld::launcher {

// Source that the C may not show in full.
struct Annotated {
  std::string name;  // It counts only if the C has this. Empty if it always counts.
  cache::Key tokens;
  bool is_computed = false;
};

std::vector<Annotated> annotated_declarations(const Declarations& source);

// With `line_info`, the key has the file and line of the code, relative to those directories.
// Throws UnreadableSource.
std::optional<cache::Key> front_end_key(std::string device_c,
                                        const std::vector<Annotated>& annotated,
                                        const std::string& module_id, const BaseDirs* line_info);

// The front end names a local variable __cuda_local_var_<line>_<column>_x or
// __<n>_<line>_<column>_x, and a temporary __T<n>. For a text that begins with such a name, this is
// its run of numbers. Otherwise it is empty.
std::string_view location_in_name(std::string_view text);

// Whether such a name has reached the PTX, which the key then does not determine.
bool has_located_name(std::string_view ptx);

}  // namespace cuweld::launcher
