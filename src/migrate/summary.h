// The report that `cuweld migrate` prints.
#pragma once

#include <string>

#include "migrate/migrate.h"

namespace cuweld::migrate {

// Paths are shown as in the original project. `written` is false if the changes are only shown.
std::string summary(const Migration& migration, const project::Workspace& workspace, bool written,
                    bool colour);

}  // namespace cuweld::migrate
