// What `cuweld fix` reports.
#pragma once

#include <string>

#include "project/workspace.h"
#include "repair/repair.h"

namespace cuweld::repair {

// `written` tells whether the changes were made, or only shown.
std::string as_text(Repair repair, const project::Workspace& workspace, bool written, bool colour);

std::string as_json(const Repair& repair, const project::Workspace& workspace);

}  // namespace cuweld::repair
