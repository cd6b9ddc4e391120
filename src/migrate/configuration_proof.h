// The proof for the configurations that are not built: their commands, before and after.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "migrate/migrate.h"
#include "migrate/scratch_project.h"
#include "repair/configurations.h"

namespace cuweld::migrate {

// Those that the changes may affect, and the build types that have flags of their own.
repair::Configurations configurations_to_prove(const project::Project& project,
                                               const Survey& survey,
                                               const std::vector<repair::Change>& changes,
                                               const std::vector<std::string>& build_types);

class ConfigurationProof {
 public:
  // `built` is the original project in the configuration that `arguments` give.
  ConfigurationProof(ScratchProject& scratch, const project::Project& built,
                     std::vector<std::string> arguments)
      : scratch_(scratch), built_(built), arguments_(std::move(arguments)) {}

  // The original is configured once, however many versions are compared with it.
  ConfigurationResult compare(const repair::Configuration& configuration,
                              const repair::Texts& texts, const std::string& flags_variable);

  // Whether a command ran in one of the configurations that could be compared.
  bool has_run(const report::Place& place) const { return run_.contains({place.file, place.line}); }

 private:
  struct Baseline {
    std::string why_unproved;
    Snapshot commands;
    Circumstances circumstances;
    std::string nvcc;
  };

  Baseline record_baseline(const std::vector<std::string>& arguments);

  ScratchProject& scratch_;
  const project::Project& built_;
  const std::vector<std::string> arguments_;
  std::map<std::string, Baseline> baselines_;
  std::set<std::pair<std::filesystem::path, int>> run_;
};

}  // namespace cuweld::migrate
