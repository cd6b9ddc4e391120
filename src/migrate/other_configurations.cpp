#include "migrate/other_configurations.h"

#include "migrate/baseline.h"
#include "migrate/cmake_arguments.h"
#include "migrate/proof/nvcc_command.h"
#include "os/error.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

std::string first_error(const project::Project& project) {
  const std::vector<report::Finding> errors = build_errors(project);
  return errors.empty() ? "CMake fails" : errors.front().message;
}

// Whether a configuration sets a variable that only one of the two projects has.
bool is_incomparable(const repair::Configuration& configuration, const Original& original) {
  // FindCUDA's cache entries disappear with it, unless the project declares them too.
  const auto sets_entry_of_findcuda = [&](const auto& entry) {
    return entry.first.starts_with("CUDA_") && entry.second.type != "UNINITIALIZED" &&
           defines(configuration.arguments, entry.first) &&
           std::ranges::none_of(original.index.assignments(entry.first), [](const Statement* each) {
             return each->name().ends_with("option") || each->declares_option();
           });
  };
  // These two are covered by the configuration that disables FindCUDA, which translates to them.
  return defines(configuration.arguments, "CMAKE_CUDA_COMPILER") ||
         defines(configuration.arguments, "CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit") ||
         std::ranges::any_of(original.project.cache(), sets_entry_of_findcuda);
}

// The configurations that the changes may affect, and the build types with flags of their own.
repair::Configurations configurations_to_prove(const Original& original, const Rewrite& rewrite,
                                               const std::vector<repair::Change>& changes) {
  const repair::Configurations found = repair::other_configurations(original.project, changes);
  repair::Configurations all;
  for (const repair::Configuration& each : concat({found.listed, found.omitted})) {
    if (is_incomparable(each, original)) continue;
    (all.listed.size() < repair::most_configurations ? all.listed : all.omitted).push_back(each);
  }
  for (const std::string& type : rewrite.build_types) {
    const std::string label = "CMAKE_BUILD_TYPE=" + type;
    const auto is_same = [&](const repair::Configuration& each) {
      return os::upper_case(each.label) == os::upper_case(label);
    };
    if (os::upper_case(type) == os::upper_case(original.project.configuration()) ||
        std::ranges::any_of(all.listed, is_same)) {
      continue;
    }
    std::erase_if(all.omitted, is_same);
    all.listed.push_back({label, {"-D" + label}});
  }
  return all;
}

}  // namespace

std::vector<ConfigurationResult> OtherConfigurations::compare_all(
    const Rewrite& rewrite, const repair::EditedFiles& texts) {
  const repair::Configurations all =
      configurations_to_prove(original_, rewrite, scratch_.editable_copy().changes(texts));
  std::vector<ConfigurationResult> results;
  for (const repair::Configuration& configuration : all.listed) {
    on_step_("comparing the two with " + configuration.label);
    results.push_back(compare_one(configuration, rewrite, texts));
  }
  for (const repair::Configuration& configuration : all.omitted) {
    results.push_back({configuration.label, "there are too many configurations to try them all"});
  }
  return results;
}

OtherConfigurations::Baseline OtherConfigurations::record_baseline(
    const std::vector<std::string>& arguments) try {
  const project::Project project = scratch_.configure({}, arguments);
  if (!project.configured()) return {"the original does not configure: " + first_error(project)};
  Snapshot commands = scratch_.commands_of(project);
  for (const Record& record : commands) {
    if (!record.settings.contains(nvcc_error)) continue;
    return {"the original does not compile: " + record.settings.at(nvcc_error)};
  }
  for (const auto& [file, line] : project.executed_lines()) {
    executed_.emplace(std::filesystem::weakly_canonical(project.run().source / file), line);
  }
  const project::Project& with_toolkit =
      traced_findcuda_load(project) ? project : original_.project;
  ProjectFacts facts{SourceIndex(project, commands), toolkit_found_by_findcuda(with_toolkit)};
  return {"", std::move(commands), std::move(facts), with_toolkit.tools().cuda_compiler};
} catch (const os::Error& error) {
  return {error.what()};
}

ConfigurationResult OtherConfigurations::compare_one(const repair::Configuration& configuration,
                                                     const Rewrite& rewrite,
                                                     const repair::EditedFiles& texts) {
  const std::vector<std::string> arguments = configuration.after(original_.cmake_arguments);
  const auto [entry, is_new] = baselines_.try_emplace(configuration.label);
  Baseline& baseline = entry->second;
  if (is_new) baseline = record_baseline(arguments);
  ConfigurationResult result{configuration.label, baseline.why_unproved};
  if (!result.why_unproved.empty()) return result;

  const project::Project project = scratch_.configure(
      texts, translate_arguments(arguments, rewrite.flags_variable, baseline.nvcc));
  if (!project.configured()) {
    result.configure_error = first_error(project);
    return result;
  }
  result.differences =
      mark_allowed(compare(baseline.commands, scratch_.commands_of(project)), baseline.facts);
  std::erase_if(result.differences, [](const auto& each) { return !each.allowed_by.empty(); });
  return result;
}

}  // namespace cuweld::migrate
