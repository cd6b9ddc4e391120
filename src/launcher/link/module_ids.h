// Fitting a cached link to the objects at hand.
//
// A link's key leaves out the module ids (see lto_meaning.h), but its result holds them, in the
// names of file-local symbols and in the list of objects to register. So an entry records its ids.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cuweld::launcher {

// Replaces each old id by the new one in the same place of its list. Empty if one that occurs would
// change its length, which mangled names and ELF's offsets depend on.
std::optional<std::string> with_module_ids(const std::string& bytes,
                                           const std::vector<std::string>& old_ids,
                                           const std::vector<std::string>& new_ids);

}  // namespace cuweld::launcher
