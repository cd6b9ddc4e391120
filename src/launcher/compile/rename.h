// Giving a whole object from the cache the module id that nvcc would give it now.
//
// The host's code is renamed in place. The device's images are compressed in the object, so they
// are kept beside it, to be renamed and packed again by fatbinary.
#pragma once

#include "launcher/compile/job.h"
#include "launcher/ledger.h"

namespace cuweld::launcher {

// Keeps the images that a command of fatbinary's has packed, and returns their key. `command` is
// portable, and names each by its name in `folder`.
cache::Key keep_images(std::vector<std::string> command, const std::string& folder,
                       const std::string& module_id, Ledger& ledger);

// Whether another object with the same id would clash with this one in a link.
bool exports_module_id(std::string_view object, std::string_view module_id);

Diagnostics with_module_id(const Diagnostics& said, std::string_view old_id,
                           std::string_view new_id);

// Returns false, and leaves the product as it is, if it must be compiled again. Call it while no
// other thread runs.
bool rename_for(const Job& job, Product& product, const Ledger& ledger);

}  // namespace cuweld::launcher
