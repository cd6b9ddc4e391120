#pragma once

#include <string_view>
#include <vector>

#include "listfile/syntax.h"

namespace cuweld::listfile {

// Splits any text where CMake would. The tokens cover the text without gaps, and none is empty.
std::vector<Token> tokenize(std::string_view text);

}  // namespace cuweld::listfile
