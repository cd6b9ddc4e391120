#include "migrate/configuration_proof.h"

#include "migrate/arguments.h"
#include "migrate/baseline.h"
#include "migrate/proof/circumstances.h"
#include "migrate/rewrite/sites.h"
#include "migrate/rewrite/variation.h"
#include "os/error.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// nvcc's message, if it refuses one of the compiles.
std::string refusal_in(const Snapshot& commands) {
  for (const Record& record : commands) {
    const auto refusal = record.settings.find({Aspect::compiler, "refusal"});
    if (refusal != record.settings.end()) return refusal->second;
  }
  return {};
}

std::string first_fault_of(const project::Project& project) {
  const std::vector<report::Finding> faults = faults_of(project);
  return faults.empty() ? "CMake fails" : faults.front().message;
}

// FindCUDA's own cache entries go with it, unless the project declares them too.
bool sets_entry_of_findcuda(const repair::Configuration& configuration,
                            const project::Project& project, const Survey& survey) {
  return std::ranges::any_of(project.cache(), [&](const auto& entry) {
    return entry.first.starts_with("CUDA_") && entry.second.type != "UNINITIALIZED" &&
           defines(configuration.arguments, entry.first) &&
           std::ranges::none_of(survey.assignments(entry.first), [](const Statement* each) {
             return each->name().ends_with("option") || is_option(each);
           });
  });
}

// To hide FindCUDA is what stands for the new searches.
bool means_nothing_to_original(const repair::Configuration& configuration) {
  return defines(configuration.arguments, "CMAKE_CUDA_COMPILER") ||
         defines(configuration.arguments, "CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit");
}

}  // namespace

repair::Configurations configurations_to_prove(const project::Project& project,
                                               const Survey& survey,
                                               const std::vector<repair::Change>& changes,
                                               const std::vector<std::string>& build_types) {
  const repair::Configurations found = repair::other_configurations(project, changes);
  repair::Configurations all;
  for (const auto* part : {&found.listed, &found.omitted}) {
    for (const repair::Configuration& each : *part) {
      if (sets_entry_of_findcuda(each, project, survey) || means_nothing_to_original(each))
        continue;
      (all.listed.size() < repair::most_configurations ? all.listed : all.omitted).push_back(each);
    }
  }
  for (const std::string& type : build_types) {
    const std::string label = "CMAKE_BUILD_TYPE=" + type;
    const auto is_it = [&](const repair::Configuration& each) {
      return os::upper_case(each.label) == os::upper_case(label);
    };
    if (suffix_of(type) == suffix_of(project.configuration()) ||
        std::ranges::any_of(all.listed, is_it)) {
      continue;
    }
    std::erase_if(all.omitted, is_it);
    all.listed.push_back({label, {"-D" + label}});
  }
  return all;
}

ConfigurationProof::Baseline ConfigurationProof::record_baseline(
    const std::vector<std::string>& arguments) try {
  const std::unique_ptr<project::Project> project = scratch_.configure({}, arguments);
  const bool has_findcuda = findcuda_load(*project) != nullptr;
  Baseline baseline{.circumstances = {.toolkit = Toolkit(has_findcuda ? *project : built_)},
                    .nvcc = (has_findcuda ? *project : built_).tools().cuda_compiler.string()};
  if (!project->configured()) {
    baseline.why_unproved = "the project does not configure so: " + first_fault_of(*project);
    return baseline;
  }
  baseline.commands = scratch_.commands_of(*project);
  if (const std::string refusal = refusal_in(baseline.commands); !refusal.empty()) {
    baseline.why_unproved = "the project does not compile so: " + refusal;
    return baseline;
  }
  baseline.circumstances =
      circumstances_of(*project, baseline.commands, baseline.circumstances.toolkit);
  for (const project::Call& call : project->trace().calls()) {
    if (call.own()) run_.emplace(std::filesystem::weakly_canonical(call.script->path()), call.line);
  }
  return baseline;
} catch (const os::Error& error) {
  return {.why_unproved = error.what(), .circumstances = {.toolkit = Toolkit(built_)}};
}

ConfigurationResult ConfigurationProof::compare(const repair::Configuration& configuration,
                                                const repair::Texts& texts,
                                                const std::string& flags_variable) {
  std::vector<std::string> arguments = arguments_;
  append(arguments, configuration.arguments);
  auto known = baselines_.find(configuration.label);
  if (known == baselines_.end()) {
    known = baselines_.emplace(configuration.label, record_baseline(arguments)).first;
  }
  Baseline& baseline = known->second;
  ConfigurationResult result{configuration.label, baseline.why_unproved};
  if (!result.why_unproved.empty()) return result;

  const std::unique_ptr<project::Project> project =
      scratch_.configure(texts, translated_arguments(arguments, flags_variable, baseline.nvcc));
  if (!project->configured()) {
    result.failure = first_fault_of(*project);
    return result;
  }
  for (Difference& difference :
       migrate::compare(baseline.commands, scratch_.commands_of(*project))) {
    if (excuse_for(difference, baseline.circumstances)) continue;
    result.differences.push_back({std::move(difference)});
  }
  return result;
}

}  // namespace cuweld::migrate
