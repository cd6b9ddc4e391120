#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "diagnose/context.h"
#include "project/workspace.h"
#include "repair/change.h"
#include "repair/comparison.h"
#include "report/finding.h"

namespace cuweld::repair {

// Places lie in the workspace's copy.
struct Repair {
  std::vector<report::Finding> mended;  // In order, each with the one fix that was proved.
  std::vector<report::Finding>
      left;  // Of the mended project. The help says why a fix was not kept.
  std::vector<Change> changes;
  // The errors with no fix that came to light behind edits which were taken back.
  std::vector<report::Finding> hidden;
  std::vector<Effect> configurations;  // The others that the edits bear on. None is a regression.
};

// Picks the errors and warnings to mend. An empty one picks all.
using Selection = std::function<bool(const report::Finding&)>;

// Mends the errors and warnings of a workspace's copy, and leaves the mended files there. The
// original is not touched. `on_trial` is told what each further build is to prove.
Repair repair(project::Workspace& workspace, const diagnose::Options& options,
              const std::function<void(std::string_view)>& on_trial,
              const Selection& selection = {});

}  // namespace cuweld::repair
