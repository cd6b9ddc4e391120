// The proof for the configurations that are not built: only their commands are compared.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "migrate/migrate.h"
#include "migrate/proof/allowed_differences.h"
#include "migrate/rewrite/rewrite.h"
#include "migrate/scratch_project.h"
#include "repair/configurations.h"

namespace cuweld::migrate {

class OtherConfigurations {
 public:
  OtherConfigurations(ScratchProject& scratch, const Original& original, const Progress& on_step)
      : scratch_(scratch), original_(original), on_step_(on_step) {}

  // Compares each configuration that the rewrite may affect. `texts` is the rewritten project. The
  // original is configured once for each, however many rewrites are compared with it.
  std::vector<ConfigurationResult> compare_all(const Rewrite& rewrite,
                                               const repair::EditedFiles& texts);

  // Whether a command ran in any of the configurations that could be compared.
  bool has_run(const report::Place& place) const {
    return executed_.contains({place.file, place.line});
  }

 private:
  struct Baseline {
    std::string why_unproved;
    Snapshot commands;
    ProjectFacts facts;
    std::filesystem::path nvcc;
  };

  Baseline record_baseline(const std::vector<std::string>& arguments);
  ConfigurationResult compare_one(const repair::Configuration& configuration,
                                  const Rewrite& rewrite, const repair::EditedFiles& texts);

  ScratchProject& scratch_;
  const Original& original_;
  const Progress& on_step_;
  std::map<std::string, Baseline> baselines_;
  std::set<std::pair<std::filesystem::path, int>> executed_;
};

}  // namespace cuweld::migrate
