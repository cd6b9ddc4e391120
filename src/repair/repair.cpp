// A search through versions of the project. Each round takes the first finding that has a fix,
// makes the edit in the copy and builds. One fault may hide another, so a version that silences its
// finding is followed even while it fails to build; but only the last version that a build proved
// is ever handed back. An edit that would change another configuration is first put under a
// condition, and dropped if that does not help.
#include "repair/repair.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "diagnose/diagnose.h"
#include "repair/draft.h"
#include "repair/evidence.h"
#include "repair/placement.h"

namespace cuweld::repair {
namespace {

using report::Finding;

// Fixes that keep undoing each other in new ways must not build for ever.
constexpr int most_rounds = 64;

struct Version {
  Texts texts;
  std::vector<Finding> mended;
  Evidence evidence;
  std::vector<Finding> findings;
  std::shared_ptr<const project::Project> project;
  std::vector<Effect> configurations;
};

// What tells a finding from others in every version, although edits move its line.
auto identity(const Finding& finding) {
  return std::tuple(finding.rule, finding.place.file, finding.message);
}

std::ptrdiff_t count_like(const Finding& finding, const std::vector<Finding>& findings) {
  return std::ranges::count(findings, identity(finding), identity);
}

bool is_fault(const Finding& finding) { return finding.severity != report::Severity::note; }

// The faults of one version that another lacks.
std::vector<Finding> new_faults(const Version& before, const Version& after) {
  std::vector<Finding> result;
  for (const Finding& finding : after.findings) {
    if (is_fault(finding) && count_like(finding, before.findings) == 0) result.push_back(finding);
  }
  return result;
}

Finding with_fix(Finding finding, std::size_t choice) {
  finding.fixes = {finding.fixes.at(choice)};
  return finding;
}

// A configuration is as well proved as it is for the worst of the edits.
void add_effect(std::vector<Effect>& effects, Effect effect) {
  const auto known = std::ranges::find_if(effects, [&](const Effect& each) {
    return each.configuration.label == effect.configuration.label;
  });
  if (known == effects.end()) {
    effects.push_back(std::move(effect));
  } else if (effect.kind > known->kind) {
    *known = std::move(effect);
  }
}

class Search {
 public:
  Search(project::Workspace& workspace, const diagnose::Options& options,
         const std::function<void(std::string_view)>& on_trial, const Selection& selection)
      : workspace_(workspace),
        options_(options),
        on_trial_(on_trial),
        selection_(selection),
        draft_(workspace.source()),
        comparison_(workspace, options, on_trial) {}

  Repair run() && {
    current_ = proved_ = examine({});
    for (int round = 0; round < most_rounds; ++round) {
      if (advance()) continue;
      if (current_.texts == proved_.texts) break;
      // A dead end. The versions on the way count as tried, so the search now takes another.
      remember_hidden(current_);
      current_ = proved_;
    }
    draft_.show(proved_.texts);
    std::erase_if(hidden_, [&](const Finding& each) { return count_like(each, proved_.findings); });
    for (Finding& finding : proved_.findings) explain_refusal(finding);
    return {std::move(proved_.mended), std::move(proved_.findings), draft_.changes(proved_.texts),
            std::move(hidden_), std::move(proved_.configurations)};
  }

 private:
  Version examine(Texts texts) {
    draft_.show(texts);
    tried_.insert(texts);
    auto project = std::make_shared<const project::Project>(workspace_.run(/*with_build=*/true));
    // A script is read on first use, and by then the disk may hold another version.
    for (const auto& [name, script] : project->trace().scripts()) {
      if (script.own()) script.syntax();
    }
    return {.texts = std::move(texts),
            .evidence = evidence_of(*project),
            .findings = diagnose::diagnose(*project, options_),
            .project = project};
  }

  bool is_to_be_mended(const Finding& finding) const {
    return is_fault(finding) && finding.fixable() && (!selection_ || selection_(finding));
  }

  bool advance() {
    for (const Finding& finding : current_.findings) {
      if (!is_to_be_mended(finding) || hopeless_.contains(identity(finding))) continue;
      std::optional<Version> next = mend_all_like(finding);
      if (!next) next = mend(finding);
      if (!next) {
        hopeless_.insert(identity(finding));
        continue;
      }
      current_ = std::move(*next);
      if (proves(proved_.evidence, current_.evidence) && !leaves_new_fault(current_)) {
        proved_ = current_;
      }
      return true;
    }
    return false;
  }

  // A project often has one fault in many places, and then one build can prove all their fixes.
  std::optional<Version> mend_all_like(const Finding& first) {
    if (!batched_.insert(first.rule).second) return std::nullopt;
    std::vector<Finding> batch;
    for (const Finding& finding : current_.findings) {
      if (finding.rule == first.rule && is_to_be_mended(finding)) {
        batch.push_back(with_fix(finding, 0));
      }
    }
    std::optional<Version> next = batch.size() > 1 ? attempt(batch) : std::nullopt;
    if (next && !has_unfixable_new_fault(*next)) batched_.erase(first.rule);
    return next;
  }

  // Takes the first fix that leaves nothing new that cannot be mended, or else the first that
  // works.
  std::optional<Version> mend(const Finding& finding) {
    std::optional<Version> fallback;
    for (std::size_t choice = 0; choice < finding.fixes.size(); ++choice) {
      std::optional<Version> next = attempt(std::vector{with_fix(finding, choice)});
      if (next && !has_unfixable_new_fault(*next)) return next;
      if (!fallback) fallback = std::move(next);
    }
    return fallback;
  }

  // The version with each finding's one fix made, if it is worth following.
  std::optional<Version> attempt(std::span<const Finding> batch) {
    diagnose::Edits edits;
    for (const Finding& finding : batch) {
      edits.insert(edits.end(), finding.fixes[0].edits.begin(), finding.fixes[0].edits.end());
    }
    for (const diagnose::Edits& way : under_toolkit_condition(*current_.project, edits)) {
      std::optional<Version> next = build_with(batch, way);
      if (next && compare(batch, *next).empty()) return next;
    }
    std::optional<Version> next = build_with(batch, edits);
    const std::vector<Effect> regressions = next ? compare(batch, *next) : std::vector<Effect>{};
    if (regressions.empty()) return next;
    if (batch.size() > 1) return std::nullopt;

    for (const diagnose::Edits& way : away_from(*current_.project, edits, regressions)) {
      next = build_with(batch, way);
      if (next && compare(batch, *next).empty()) return next;
    }
    refusals_.try_emplace(
        identity(batch[0]),
        fmt::format("to {} would harm the configuration {}: {}", batch[0].fixes[0].summary,
                    regressions[0].configuration.label, regressions[0].reason));
    return std::nullopt;
  }

  // Notes in a version what its edits do to the other configurations, and returns the regressions.
  std::vector<Effect> compare(std::span<const Finding> batch, Version& next) {
    std::vector<Effect> regressions;
    next.configurations = current_.configurations;
    for (Effect& effect : comparison_.effects_of(
             {*current_.project, current_.texts, next.texts, batch,
              newly_made(current_.evidence, next.evidence), next.evidence.configured})) {
      add_effect(effect.kind == Effect::Kind::regression ? regressions : next.configurations,
                 std::move(effect));
    }
    return regressions;
  }

  void explain_refusal(Finding& finding) const {
    if (!is_to_be_mended(finding)) return;
    const auto refusal = refusals_.find(identity(finding));
    finding.help +=
        "\nleft alone: " + (refusal == refusals_.end()
                                ? "no build proved it right to " + finding.fixes[0].summary
                                : refusal->second);
  }

  // The version that edits make, if its build shows them to mend the findings.
  std::optional<Version> build_with(std::span<const Finding> batch, const diagnose::Edits& edits) {
    std::optional<Texts> texts = draft_.edited(current_.texts, edits);
    if (!texts || tried_.contains(*texts)) return std::nullopt;
    const std::string& summary = batch.front().fixes[0].summary;
    on_trial_(batch.size() == 1 ? summary
                                : fmt::format("{}, and {} more", summary, batch.size() - 1));

    Version next = examine(std::move(*texts));
    const bool silenced = std::ranges::all_of(batch, [&](const Finding& finding) {
      return count_like(finding, next.findings) < count_like(finding, current_.findings);
    });
    // With every error still there, a new finding only means that the rule lost track of them.
    const bool harmful = breaks(current_.evidence, next.evidence) ||
                         (!current_.evidence.built && !cures(current_.evidence, next.evidence));
    if (!silenced) return std::nullopt;
    if (harmful && has_unfixable_new_fault(next)) {
      remember_hidden(next);
      return std::nullopt;
    }
    next.mended = current_.mended;
    next.mended.insert(next.mended.end(), batch.begin(), batch.end());
    return next;
  }

  void remember_hidden(const Version& abandoned) {
    for (const Finding& finding : abandoned.findings) {
      if (finding.severity == report::Severity::error && !finding.fixable() &&
          count_like(finding, hidden_) == 0) {
        hidden_.push_back(finding);
      }
    }
  }

  bool has_unfixable_new_fault(const Version& next) const {
    return !std::ranges::all_of(new_faults(current_, next), &Finding::fixable);
  }

  // A project that built had nothing to hide, so a new error there is the edits' own.
  bool leaves_new_fault(const Version& next) const {
    return proved_.evidence.built && report::has_errors(new_faults(proved_, next));
  }

  project::Workspace& workspace_;
  const diagnose::Options& options_;
  const std::function<void(std::string_view)>& on_trial_;
  const Selection& selection_;
  Draft draft_;
  Comparison comparison_;
  Version current_;
  Version proved_;
  std::vector<Finding> hidden_;
  std::set<Texts> tried_;
  std::set<std::string> batched_;  // Rules whose fixes have failed together.
  std::set<decltype(identity(Finding{}))> hopeless_;
  std::map<decltype(identity(Finding{})), std::string> refusals_;
};

}  // namespace

Repair repair(project::Workspace& workspace, const diagnose::Options& options,
              const std::function<void(std::string_view)>& on_trial, const Selection& selection) {
  return Search(workspace, options, on_trial, selection).run();
}

}  // namespace cuweld::repair
