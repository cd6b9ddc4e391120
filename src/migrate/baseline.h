// Configures and builds the original project, which is the baseline that the proof compares with.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "migrate/migrate.h"
#include "project/project.h"

namespace cuweld::migrate {

// Configures afresh. A first load of FindCUDA discards some settings that the project has made
// before it, while later configures keep them. In that case this configures a second time.
project::Project configure_until_stable(project::Workspace& workspace);

// If FindCUDA is behind options, this switches them and says so in a note. The result may still
// have failed, or may not have loaded FindCUDA.
project::Project configure_with_findcuda(project::Workspace& workspace, Migration& migration);

// Builds the configured project. Any repairs that it needs first are made in the workspace and
// recorded in `migration`. The build may still have failed.
project::Project build_baseline(project::Workspace& workspace, project::Project configured,
                                Migration& migration, const Progress& on_step);

// The find_package() or include() that first loaded FindCUDA, or null.
const project::Call* traced_findcuda_load(const project::Project& project);

// The commands that did not run, and that name a file or a package through a variable.
Statements unresolved_inclusions(const ListfileIndex& index);

// If every library and executable was built, this returns the outputs of any other steps that
// failed, such as a packaging step whose tool is missing. Otherwise it returns nothing.
std::optional<std::set<std::string>> tolerable_failures(const project::Project& project);

// The errors that keep a project from building, without their fixes.
std::vector<report::Finding> build_errors(const project::Project& project);

}  // namespace cuweld::migrate
