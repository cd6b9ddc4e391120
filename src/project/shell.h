#pragma once

#include "os/shell_words.h"
#include "project/target.h"

namespace cuweld::project {

using os::shell_words;

}  // namespace cuweld::project
