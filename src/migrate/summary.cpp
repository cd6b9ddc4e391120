#include "migrate/summary.h"

#include "migrate/proof/allowed_differences.h"
#include "os/text.h"
#include "os/units.h"
#include "report/write.h"

namespace cuweld::migrate {
namespace {

std::string diffstat(const std::vector<repair::Change>& changes) {
  std::size_t added = 0;
  std::size_t removed = 0;
  for (const std::string& line : os::split(repair::as_patch(changes), "\n")) {
    added += line.starts_with('+');
    removed += line.starts_with('-');
  }
  // The header of each file has one line of each kind.
  return fmt::format("{}, +{} -{} lines", os::format_count(changes.size(), "file"),
                     added - changes.size(), removed - changes.size());
}

struct SummaryWriter {
  const project::Workspace& workspace;
  std::string text;

  void line(const std::string& content) {
    const std::string relative = os::replace_all(content, workspace.source().string() + "/", "");
    text += report::printable(workspace.in_original(relative)) + "\n";
  }

  void message(const std::string& label, const Message& message) {
    std::string place;
    if (!message.place.file.empty()) {
      place = report::shown_path(message.place.file, workspace.source()) +
              (message.place.line == 0 ? ": " : fmt::format(":{}: ", message.place.line));
    }
    line(label + ": " + place + message.text);
    if (!message.manual_step.empty()) line("  by hand: " + message.manual_step);
  }

  // Lists the differences that have this `allowed_by`. One that many files share is listed once.
  void differences(const std::string& heading, const std::vector<Difference>& all,
                   std::string_view allowed_by = {}) {
    std::vector<std::string> changes;
    std::map<std::string, std::set<std::string>> subjects;
    for (const Difference& difference : all) {
      if (difference.allowed_by != allowed_by) continue;
      const std::string change = difference.description();
      if (!subjects.contains(change)) changes.push_back(change);
      subjects[change].insert(!difference.source.empty()   ? difference.source.string()
                              : !difference.target.empty() ? "target " + difference.target
                                                           : "the project");
    }
    if (!changes.empty()) line(heading);
    const std::size_t limit = allowed_by.empty() ? 40 : 4;
    for (std::size_t i = 0; i < std::min(limit, changes.size()); ++i) {
      const std::set<std::string>& names = subjects[changes[i]];
      line(fmt::format("  {}{}: {}", *names.begin(),
                       names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "",
                       changes[i]));
    }
    if (changes.size() > limit) line(fmt::format("  and {} more", changes.size() - limit));
  }

  void conclusion(const Migration& migration, bool written) {
    switch (migration.verdict) {
      case Verdict::nothing_to_migrate:
        return line("the project does not use FindCUDA; nothing was changed");
      case Verdict::does_not_build:
        return line(
            "the project does not build as it is, so nothing can be proved; nothing was changed");
      case Verdict::untranslatable:
        return line("not migrated; nothing was changed");
      case Verdict::changes_the_build:
        return line(fmt::format("not proved, so nothing was changed; {} the edits ({})",
                                written ? "--diff prints" : "the patch holds",
                                diffstat(migration.changes)));
      case Verdict::proved:
        break;
    }
    line((written ? "migrated: " : "would migrate: ") + diffstat(migration.migration_changes));
    line(fmt::format("proved the same: {}, {}, {} in their images",
                     os::format_count(migration.compiles, "compile"),
                     os::format_count(migration.targets, "target"),
                     os::format_count(migration.device_symbols, "device symbol")));
    for (const ConfigurationResult& result : migration.configurations) {
      if (result.why_unproved.empty()) line("proved the same commands with " + result.label);
    }
  }
};

}  // namespace

std::string summary(const Migration& migration, const project::Workspace& workspace, bool written,
                    bool colour) {
  SummaryWriter out{workspace};
  const bool is_applied = written && migration.verdict == Verdict::proved;
  for (const report::Finding& finding : migration.repairs) {
    out.message(fmt::format("{}[{}]", is_applied ? "repaired" : "would repair", finding.rule),
                {finding.place, finding.fixes[0].summary});
  }
  if (!migration.repairs.empty()) out.line("repairs: " + diffstat(migration.repair_changes));
  for (const AllowedDifference& rule : allowed_differences()) {
    out.differences(fmt::format("harmless[{}]: {}", rule.name, rule.reason), migration.differences,
                    rule.name);
  }
  for (const Message& each : migration.notes) out.message("note", each);
  for (const Message& each : migration.unproved) out.message("unproved", each);
  const std::string changed = "error: the migration would change the build";
  for (const auto& [label, why_unproved, error, differences] : migration.configurations) {
    if (!why_unproved.empty()) out.line(fmt::format("unproved: with {}: {}", label, why_unproved));
    if (!error.empty()) {
      out.line(
          fmt::format("error: the migrated project would not configure with {}: {}", label, error));
    }
    out.differences(fmt::format("{} with {}", changed, label), differences);
  }
  out.differences(changed, migration.differences);
  for (const Message& each : migration.blockers) out.message("error", each);
  out.text += workspace.in_original(report::as_text(migration.errors, workspace.source(), colour));
  out.conclusion(migration, written);
  return std::move(out.text);
}

}  // namespace cuweld::migrate
