// Predicts from the text of a project what another configuration would execute. This is for the
// configurations that cannot be configured or built on this machine.
#pragma once

#include <map>
#include <vector>

#include "project/project.h"
#include "repair/configurations.h"
#include "repair/settings_solver.h"
#include "repair/statements.h"

namespace cuweld::repair {

class Predictor {
 public:
  // `project` is the version before the changes.
  Predictor(const project::Project& project, const std::vector<Change>& changes)
      : project_(project), statements_(project, changes), solver_(project, statements_) {}

  // Whether the changes may harm the configuration with these settings. If it executes all the
  // commands that `project` did, it has the code that caused the fault. If it skips some, it may
  // have no fault, and then it must not get the changes.
  bool is_at_risk(const Settings& settings);

  // The lines that `project` executed, without those that these settings would skip.
  project::LineSet executed_lines(const Settings& settings);

 private:
  bool sees_changes(const Settings& settings);
  bool is_skipped(const Statement& statement, const Settings& settings);

  const project::Project& project_;
  const Statements statements_;
  SettingsSolver solver_;
  std::map<Settings, std::map<const Statement*, bool>> skipped_;
};

}  // namespace cuweld::repair
