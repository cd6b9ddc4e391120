// A precaution for what the symbols cannot show.
//
// An inline function in a header may use a `static` variable of that header. C++ forbids it, but it
// compiles. The function is then inlined and gone from the machine code and the PTX, yet it is
// still in the LTO code, where one link keeps one file's copy for all. What does show is that
// several files use a file-local variable of one name. Those are linked together.
#pragma once

#include <vector>

#include "symbols/table.h"

namespace cuweld::symbols {

// Sets of file-local variables that share a name, each in another object.
std::vector<std::vector<Index>> find_namesakes(const Table& table);

}  // namespace cuweld::symbols
