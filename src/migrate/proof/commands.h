// Records what a configured project would do. This needs no build.
#pragma once

#include <filesystem>
#include <set>

#include "migrate/proof/snapshot.h"
#include "project/project.h"

namespace cuweld::migrate {

using Paths = std::set<std::filesystem::path>;

// Makes a record for the project, for each compile, and for each library and executable.
// `made_by_configure` is from project::Workspace.
Snapshot record_commands(const project::Project& project, const Paths& made_by_configure);

// The sources and headers that the configure wrote and that some compile reads. A variable that a
// migration loses can change them without changing any command.
Paths generated_sources(const project::Project& project, const Paths& made_by_configure);

}  // namespace cuweld::migrate
