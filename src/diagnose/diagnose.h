// The engine, which runs the rules and turns their diagnoses into findings.
#pragma once

#include <vector>

#include "diagnose/context.h"
#include "project/workspace.h"

namespace cuweld::diagnose {

// Runs every rule. Root causes come first, and their consequences are merged into them. A comment
// `# cuweld: ignore RULE` suppresses a finding, but a failed configure or build is always an error.
std::vector<report::Finding> diagnose(const Project& project, const Options& options);

// Rewrites the paths in findings about a workspace's copy to those of the original project. Their
// fixes still edit the copy.
std::vector<report::Finding> in_original(std::vector<report::Finding> findings,
                                         const project::Workspace& workspace);

}  // namespace cuweld::diagnose
