// `cuweld migrate`: takes a copy of a project from FindCUDA to CMake's own CUDA support, and
// proves that it builds the same.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "migrate/proof/compare.h"
#include "migrate/proof/harmless.h"
#include "migrate/rewrite/editor.h"
#include "project/workspace.h"
#include "repair/change.h"
#include "report/finding.h"

namespace cuweld::migrate {

enum class Verdict {
  nothing_to_migrate,
  proved,
  does_not_build,     // As it stands, and repairs do not help. See `faults`.
  untranslatable,     // See `obstacles`.
  changes_the_build,  // See `faults`, `obstacles`, `configurations` and `differences`.
};

struct Judged {
  Difference difference;
  const Excuse* excuse = nullptr;
};

// What came of configuring the project in another way, before and after.
struct ConfigurationResult {
  std::string label;
  std::string why_unproved;         // Empty if the two could be compared.
  std::string failure;              // Why only the migrated project does not configure.
  std::vector<Judged> differences;  // Those with no excuse.
};

// Places lie in the workspace's copy, and count the lines of the repaired project.
struct Migration {
  Verdict verdict = Verdict::nothing_to_migrate;

  std::vector<report::Finding> repairs;  // Each with the fix that was made.
  std::vector<repair::Change> repair_changes;
  std::vector<repair::Change> migration_changes;  // From the repaired project on.
  std::vector<repair::Change> changes;            // Both together.

  std::vector<report::Finding> faults;  // Their lines are those that the copy has now.
  std::vector<Remark> obstacles;
  std::vector<Remark> unproved;
  std::vector<Remark> notes;
  std::vector<Judged> differences;
  std::vector<ConfigurationResult> configurations;

  std::size_t compiles = 0;  // How much was compared.
  std::size_t targets = 0;
  std::size_t device_symbols = 0;
};

// Is told of each step that takes time.
using Progress = std::function<void(std::string_view)>;

// The original is not touched. Throws os::Error if FindCUDA finds no toolkit to prove it with.
Migration migrate(project::Workspace& workspace, const Progress& on_step);

}  // namespace cuweld::migrate
