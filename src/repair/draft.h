#pragma once

#include "repair/editable_copy.h"

namespace cuweld::repair {

using Draft = EditableCopy;
using Texts = EditedFiles;

}  // namespace cuweld::repair
