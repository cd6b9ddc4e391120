// Knowing LTO code by what it means.
//
// LTO code holds the line numbers of local variables in their names, so any edit that moves a line
// changes it, even in host code or a comment. It cannot be read to see that nothing else changed.
// So the compile that makes it leaves a note in the cache, with a hash of cicc's two other
// renderings of the same code: the PTX, and the C of its front end. The PTX lacks what only matters
// once a function is inlined elsewhere. The C has that, but for some attributes, such as
// __inline_hint__. So the source's attributes and pragmas count too.
//
// The module id does not count. It differs between checkouts, and for many files with each compile.
// A cached link is given its own objects' ids instead: see link/module_ids.h.
#pragma once

#include <string>
#include <string_view>

#include "launcher/ledger.h"
#include "symbols/inputs.h"

namespace cuweld::launcher {

// Takes the id out of the names of file-local symbols.
std::string without_module_id(std::string code, std::string_view id);

// From what one run of cicc read, and what it wrote.
cache::Key meaning_of(std::string_view preprocessed, std::string_view device_c,
                      std::string_view ptx, const std::string& module_id);

// `object` is the bytes of one that has just been compiled. `meaning` stands for those of its runs,
// and for the tools and options that made its device code.
void note_meaning(Ledger& ledger, std::string_view object, const cache::Key& meaning);

// The same for two objects only if a link makes the same of them, but for file-local names.
cache::Key key_of_device_code(const symbols::Object& object, const Ledger& ledger);

}  // namespace cuweld::launcher
