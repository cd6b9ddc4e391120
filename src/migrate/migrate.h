// `cuweld migrate` moves a copy of a project from FindCUDA to CMake's own CUDA support, and proves
// that it builds the same. listfiles/ indexes and edits the CMake code, rewrite/ decides on the
// edits, and proof/ compares the two builds.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "migrate/listfiles/editor.h"
#include "migrate/proof/snapshot.h"
#include "project/workspace.h"
#include "repair/change.h"
#include "report/finding.h"

namespace cuweld::migrate {

enum class Verdict {
  nothing_to_migrate,
  proved,
  does_not_build,     // The original fails to build, even after repairs. See `errors`.
  untranslatable,     // See `blockers`.
  changes_the_build,  // See `errors`, `blockers`, `configurations` and `differences`.
};

// The result of comparing the two projects in a configuration other than the built one.
struct ConfigurationResult {
  std::string label;
  std::string why_unproved;             // Empty if the two could be compared.
  std::string configure_error;          // Set if only the migrated project fails to configure.
  std::vector<Difference> differences;  // Only those that are not allowed.
};

// Paths are in the workspace's copy. Line numbers are those of the repaired project, except that
// `errors` have the line numbers that the copy has now.
struct Migration {
  Verdict verdict = Verdict::nothing_to_migrate;

  std::vector<report::Finding> repairs;  // Each has the fix that was applied.
  std::vector<repair::Change> repair_changes;
  std::vector<repair::Change> migration_changes;  // These apply to the repaired project.
  std::vector<repair::Change> changes;            // Both of the above, combined.

  std::vector<report::Finding> errors;
  std::vector<Message> blockers;
  std::vector<Message> unproved;
  std::vector<Message> notes;
  std::vector<Difference> differences;
  std::vector<ConfigurationResult> configurations;

  // How much was compared.
  std::size_t compiles = 0;
  std::size_t targets = 0;
  std::size_t device_symbols = 0;

  void note(std::string text, std::filesystem::path file = {}) {
    notes.push_back({{std::move(file)}, std::move(text)});
  }
};

// Called with a description before each slow step.
using Progress = std::function<void(std::string_view)>;

// Does not touch the original files. Throws os::Error if FindCUDA finds no toolkit.
Migration migrate(project::Workspace& workspace, const Progress& on_step);

}  // namespace cuweld::migrate
