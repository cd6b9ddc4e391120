// Reads the real compile, device-link and link commands of a configured project.
#pragma once

#include <string>

#include "project/project.h"

namespace cuweld::project {

// The text of a JSON compilation database. Ninja is asked for one that has every command. For other
// generators it is compile_commands.json, which has only the compiles.
std::string compilation_database(const ProjectData& data);

// Adds to the model the File API's codemodel, and the commands from `database` and from the files
// beside the Makefiles. After a build it also marks the outputs that were made. It runs no program.
void read_build_commands(ProjectData& data, const std::string& database);

}  // namespace cuweld::project
