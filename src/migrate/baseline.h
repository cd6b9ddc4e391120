// The build that a migration is compared with.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "migrate/migrate.h"
#include "project/project.h"

namespace cuweld::migrate {

// Configures afresh, and a second time if FindCUDA has wiped settings that hold from then on.
std::unique_ptr<project::Project> configure_until_stable(project::Workspace& workspace);

// Configures with the options switched that lead to FindCUDA, if there are any, and notes them in
// `migration`. The result may not have configured, or not have loaded FindCUDA.
std::unique_ptr<project::Project> configure_with_findcuda(project::Workspace& workspace,
                                                          Migration& migration);

// Builds that project, after repairing it if need be. What that took goes into `migration`. The
// result may not have built.
std::unique_ptr<project::Project> build_baseline(project::Workspace& workspace,
                                                 std::unique_ptr<project::Project> configured,
                                                 Migration& migration, const Progress& on_step);

// The commands that did not run, and would bring in a file or a package that a variable names.
Statements unresolved_inclusions(const Survey& survey);

// The find_package() or include() by which FindCUDA was first loaded, or null.
const project::Call* findcuda_load(const project::Project& project);

// The outputs of the steps that failed, if every library and program was made all the same: a
// packaging step that lacks its tool says nothing about CUDA. Else nothing.
std::optional<std::set<std::string>> failures_beside_binaries(const project::Project& project);

// The errors that keep a project from building.
std::vector<report::Finding> faults_of(const project::Project& project);

}  // namespace cuweld::migrate
