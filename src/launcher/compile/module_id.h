// nvcc names a file's private symbols by its module id: _<hash>_<length>_<file name>_<end>. The
// hash is the CRC-32 of the source's real path. The end is the first external definition's name, or
// eight digits of its hash. For lack of one it is random: a hash of the time, and a process id.
//
// Two objects with one id would register their kernels against each other's device code. So work
// from the cache is renamed to the id that nvcc would give it now. Tools only carry the id into
// names and strings, and the new one is as long as the old, so that gives nvcc's very bytes.
#pragma once

#include <string>
#include <string_view>

#include "launcher/compile/roots.h"

namespace cuweld::launcher {

bool is_random(std::string_view module_id);

// Whether an id begins as nvcc's for that source is expected to.
bool is_id_of(const std::string& source, std::string_view module_id);

// The id that nvcc would give a source, if it gave `earlier` to the same code.
std::string module_id_for(const std::string& source, std::string earlier);

// The same for all the ids that one can be renamed to.
std::string blank_of(std::string module_id);

std::string with_module_id(std::string bytes, std::string_view old_id, std::string_view new_id);

// Whether PTX has the id in a string, which it writes as a list of numbers.
bool has_id_as_data(std::string_view ptx, std::string_view module_id);

// For cudafe++'s output: whether the host compiler cannot compute with the id. An unnamed namespace
// gets the id for a name, which `typeid` and __PRETTY_FUNCTION__ turn into data.
bool only_carries(std::string_view code, std::string_view module_id, const Roots& roots);

}  // namespace cuweld::launcher
