// Configures a project in its other configurations, before an edit and after it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "diagnose/context.h"
#include "project/workspace.h"
#include "repair/configurations.h"
#include "repair/draft.h"
#include "repair/evidence.h"
#include "report/finding.h"

namespace cuweld::repair {

// The lines that a configure ran, by their files' relative paths.
using Lines = std::set<std::pair<std::filesystem::path, int>>;

Lines lines_run(const project::Project& project);

// What edits do to one configuration.
struct Effect {
  // From the best to the worst.
  enum class Kind {
    unchanged,   // It has the same commands.
    mended,      // It had the same fault.
    unproved,    // Nothing here can tell.
    regression,  // It worked, and they change it.
  };

  Configuration configuration;
  Kind kind = Kind::unchanged;
  std::string reason;  // For the last two: "it does not configure".
  Lines ran;           // For a regression: what it ran before the edits.
};

// Edits that the build of the given configuration has accepted.
struct Trial {
  const project::Project& project;  // Before them.
  const Texts& before;
  const Texts& after;
  std::span<const report::Finding> faults;  // Those that they mend.
  std::set<std::filesystem::path> cured;    // The outputs that they let the build make.
  bool configures = false;                  // After them.
};

class Comparison {
 public:
  Comparison(const project::Workspace& workspace, const diagnose::Options& options,
             const std::function<void(std::string_view)>& on_step)
      : given_(workspace), options_(options), on_step_(on_step) {}

  // One for each configuration that other_configurations() gives.
  std::vector<Effect> effects_of(const Trial& trial);

 private:
  // One version of the project in one configuration.
  struct Survey {
    Evidence evidence;
    Lines ran;
    bool needs_toolkit = false;
    bool tried_build = false;
    std::optional<std::vector<report::Finding>> findings;  // With relative paths.
  };
  enum class Depth { configure, diagnose, build };

  Effect effect_on(const Configuration& configuration, const Trial& trial, bool edits_sources);
  Effect effect_of_change(const Configuration& configuration, const Trial& trial,
                          const Survey& before, const Survey& after);

  // Deepens the one Survey of that version and configuration, so references to it stay good.
  const Survey& survey(const Texts& texts, const Configuration& configuration, Depth depth);

  const project::Workspace& given_;
  const diagnose::Options& options_;
  const std::function<void(std::string_view)>& on_step_;

  // A second copy, so that what these configures write cannot reach the build of the first.
  std::optional<project::Workspace> workspace_;
  std::optional<Draft> draft_;

  std::map<std::pair<Texts, std::string>, Survey> surveys_;
  std::set<std::string> once_configured_;
  const Survey* on_disk_ = nullptr;  // The one that the build folder holds, and its model.
  std::unique_ptr<project::Project> model_;
};

}  // namespace cuweld::repair
