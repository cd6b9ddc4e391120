#pragma once

#include "project/project.h"

namespace cuweld::project {

// Creates the model's targets by replaying add_library(), target_*(), set_property() and similar
// commands from the trace. Unlike the File API, this needs no successful configure, and it knows
// which argument each value came from.
void replay_target_commands(ProjectData& data);

}  // namespace cuweld::project
