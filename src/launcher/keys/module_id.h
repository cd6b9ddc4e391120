// Giving cached code the module id that nvcc would give it now.
//
// nvcc names a file's private symbols by its module id: _<hash>_<length>_<file name>_<end>. The
// hash is the CRC-32 of the source's real path. The end is the name of the first external
// definition, or eight digits of its hash. If there is no such definition, the end is random: a
// hash of the time, and a process id.
//
// Two objects with one id would register their kernels against each other's device code, so code
// from the cache must be renamed. The tools only copy the id into names and strings, and the new id
// is as long as the old, so replacing it gives exactly nvcc's bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/keys/base_dirs.h"

namespace cuweld::launcher {

bool is_random(std::string_view module_id);

// Whether an id begins as nvcc's for that source is expected to.
bool is_id_of(const std::string& source, std::string_view module_id);

// The id that nvcc would give a source, if it gave `earlier` to the same code.
std::string module_id_for(const std::string& source, std::string earlier);

// Changes a random id, and cudafe++'s output that has it, to the length that all such ids of that
// source then share. Its process id would otherwise keep cached code from fitting. Returns false,
// and changes nothing, if the code may depend on the length.
bool pad_random_id(std::string& module_id, std::string& code);

// The id with the parts that renaming changes blanked out.
std::string without_varying_parts(std::string module_id);

// For a compile's output. The ids must have the same length.
std::string with_module_id(std::string bytes, std::string_view old_id, std::string_view new_id);

// For a link's output: replaces each old id by the new one at the same index. Empty if an id that
// occurs would change its length, which mangled names and ELF offsets depend on.
std::optional<std::string> with_module_ids(const std::string& bytes,
                                           const std::vector<std::string>& old_ids,
                                           const std::vector<std::string>& new_ids);

// Whether PTX has the id in a string, which it writes as a list of numbers.
bool has_id_as_data(std::string_view ptx, std::string_view module_id);

// For cudafe++'s output. False if the host compiler could compute with the id: an unnamed namespace
// is named after it, and `typeid` and __PRETTY_FUNCTION__ turn that name into data.
bool can_rename_in_host_code(std::string_view code, std::string_view module_id,
                             const BaseDirs& base_dirs);

}  // namespace cuweld::launcher
