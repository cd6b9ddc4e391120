#include "repair/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "diagnose/calls.h"
#include "diagnose/diagnose.h"
#include "diagnose/flags.h"
#include "os/error.h"

namespace cuweld::repair {
namespace {

// `-gencode X` and `-gencode=X` are one flag.
std::vector<std::string> whole_flags(const std::vector<std::string>& command) {
  std::vector<std::string> flags;
  for (const diagnose::Flag& flag : diagnose::flags_of(command)) {
    flags.push_back(flag.value.empty() ? flag.option : flag.option + "=" + flag.value);
  }
  return flags;
}

// The outputs whose commands are new, gone or different.
std::set<std::filesystem::path> changed_outputs(const Evidence& before, const Evidence& after) {
  std::set<std::filesystem::path> outputs;
  for (const auto& [output, step] : before.steps) {
    const auto now = after.steps.find(output);
    if (now == after.steps.end() || whole_flags(now->second.command) != whole_flags(step.command)) {
      outputs.insert(output);
    }
  }
  for (const auto& [output, step] : after.steps) {
    if (!before.steps.contains(output)) outputs.insert(output);
  }
  return outputs;
}

bool has_failed(const Evidence& evidence, const std::set<std::filesystem::path>& outputs) {
  return std::ranges::any_of(evidence.steps, [&](const auto& entry) {
    return !entry.second.made && outputs.contains(entry.first);
  });
}

// Whether a configuration has each of the faults, as far as it runs their lines. With `as_severe`,
// a warning does not count for an error.
bool has_faults(const Trial& trial, const std::vector<report::Finding>& findings, const Lines& ran,
                bool as_severe) {
  const Lines ran_given = lines_run(trial.project);
  bool has_one = false;
  for (const report::Finding& fault : trial.faults) {
    const auto file = fault.place.file.lexically_relative(trial.project.run().source);
    const bool has_it = std::ranges::any_of(findings, [&](const report::Finding& each) {
      return each.rule == fault.rule &&
             each.severity <= (as_severe ? fault.severity : report::Severity::warning) &&
             (each.message == fault.message ||
              (each.place.file == file && each.place.line == fault.place.line));
    });
    const std::pair line(file, fault.place.line);
    if (!has_it && (ran.contains(line) || !ran_given.contains(line))) return false;
    has_one = has_one || has_it;
  }
  return has_one;
}

}  // namespace

Lines lines_run(const project::Project& project) {
  std::set<std::pair<const project::Script*, int>> seen;
  Lines lines;
  for (const project::Call& call : project.trace().calls()) {
    if (!call.own() || !seen.emplace(call.script, call.line).second) continue;
    lines.emplace(call.script->path().lexically_relative(project.run().source), call.line);
  }
  return lines;
}

std::vector<Effect> Comparison::effects_of(const Trial& trial) {
  std::vector<Change> changes;
  bool edits_sources = false;
  for (const auto& [file, text] : trial.after) {
    const listfile::File* listfile = diagnose::listfile_at(trial.project, given_.source() / file);
    const auto earlier = trial.before.find(file);
    if (earlier != trial.before.end() && earlier->second == text) continue;
    changes.push_back({file, listfile ? listfile->text() : "", text});
    edits_sources = edits_sources || !listfile;
  }
  const Configurations configurations = other_configurations(trial.project, changes);
  std::vector<Effect> effects;
  for (const Configuration& each : configurations.listed) {
    on_step_("the same with " + each.label);
    try {
      effects.push_back(effect_on(each, trial, edits_sources));
    } catch (const os::Error& error) {
      effects.push_back({each, Effect::Kind::unproved, error.what()});
    }
  }
  for (const Configuration& each : configurations.omitted) {
    effects.push_back(
        {each, Effect::Kind::unproved,
         fmt::format("only the {} nearest to an edit are tried", most_configurations)});
  }
  return effects;
}

Effect Comparison::effect_on(const Configuration& configuration, const Trial& trial,
                             bool edits_sources) {
  using enum Effect::Kind;
  const Survey& after = survey(trial.after, configuration, Depth::configure);
  const Survey& before = survey(trial.before, configuration, Depth::configure);
  if (before.evidence.configured) once_configured_.insert(configuration.label);
  if (!after.evidence.configured && trial.configures &&
      once_configured_.contains(configuration.label)) {
    return {configuration, regression, "it would no longer configure", before.ran};
  }
  if (!before.evidence.configured) {
    if (after.evidence.configured) return {configuration, mended};
    return {configuration, unproved, "it does not configure"};
  }
  const bool is_same = changed_outputs(before.evidence, after.evidence).empty() &&
                       (before.needs_toolkit || !after.needs_toolkit);
  if (is_same && !edits_sources) return {configuration, unchanged};
  return effect_of_change(configuration, trial, before, after);
}

Effect Comparison::effect_of_change(const Configuration& configuration, const Trial& trial,
                                    const Survey& before, const Survey& after) {
  using enum Effect::Kind;
  const std::set<std::filesystem::path> changed = changed_outputs(before.evidence, after.evidence);
  const bool gains_need = after.needs_toolkit && !before.needs_toolkit;

  // An error that a configure shows spares the build.
  survey(trial.before, configuration, Depth::diagnose);
  const bool are_errors = std::ranges::all_of(
      trial.faults, [](const auto& fault) { return fault.severity == report::Severity::error; });
  if (are_errors && !gains_need && has_faults(trial, *before.findings, before.ran, true)) {
    return {configuration, mended};
  }

  survey(trial.before, configuration, Depth::build);
  const bool is_mended = has_faults(trial, *before.findings, before.ran, gains_need);
  if (is_mended || (changed.empty() && !gains_need)) {
    const bool is_at_risk = (before.evidence.built || !is_mended) && after.evidence.configured;
    if (is_at_risk &&
        breaks(before.evidence, survey(trial.after, configuration, Depth::build).evidence)) {
      return {configuration, regression, "it would no longer build", before.ran};
    }
    return {configuration, is_mended ? mended : unchanged};
  }
  // Another fault may hide this one.
  if (has_failed(before.evidence, changed) || has_failed(before.evidence, trial.cured)) {
    return {configuration, unproved, "it does not build, for another reason"};
  }
  return {configuration, regression,
          gains_need ? "it would need a CUDA toolkit"
                     : "it would get another command for " + changed.begin()->filename().string(),
          before.ran};
}

const Comparison::Survey& Comparison::survey(const Texts& texts, const Configuration& configuration,
                                             Depth depth) {
  const std::pair key(texts, configuration.label);
  const auto known = surveys_.find(key);
  if (known != surveys_.end() && (depth == Depth::configure || known->second.tried_build ||
                                  (depth == Depth::diagnose && known->second.findings))) {
    return known->second;
  }
  if (!workspace_)
    draft_.emplace(workspace_.emplace(given_.original(), given_.cmake_arguments()).source());
  if (known == surveys_.end() || on_disk_ != &known->second) {
    std::vector<std::string> arguments = given_.cmake_arguments();
    arguments.insert(arguments.end(), configuration.arguments.begin(),
                     configuration.arguments.end());
    workspace_->set_cmake_arguments(std::move(arguments));
    on_disk_ = nullptr;
    draft_->show(texts);
    model_ = std::make_unique<project::Project>(workspace_->configure(/*afresh=*/true));
  }
  if (depth == Depth::build && model_->configured()) {
    *model_ = workspace_->build_project(*model_);
  }

  Survey& survey = surveys_[key];
  on_disk_ = &survey;
  survey = {
      .evidence = evidence_of(*model_),
      .ran = lines_run(*model_),
      .needs_toolkit = std::ranges::any_of(model_->trace().calls(), diagnose::requires_toolkit),
      .tried_build = depth == Depth::build};
  if (depth == Depth::configure) return survey;
  survey.findings = diagnose::diagnose(*model_, options_);
  for (report::Finding& finding : *survey.findings) {
    finding.place.file = finding.place.file.lexically_relative(workspace_->source());
  }
  return survey;
}

}  // namespace cuweld::repair
