#include "migrate/summary.h"

#include <fmt/format.h>

#include "os/text.h"
#include "os/units.h"
#include "report/write.h"

namespace cuweld::migrate {
namespace {

std::string_view name_of(Aspect aspect) {
  switch (aspect) {
    case Aspect::compiler:
      return "compiler";
    case Aspect::definition:
      return "definition";
    case Aspect::include_folders:
      return "include folders";
    case Aspect::standard:
      return "standard";
    case Aspect::optimisation:
      return "optimisation";
    case Aspect::architectures:
      return "architectures";
    case Aspect::relocatability:
      return "device code";
    case Aspect::position_independence:
      return "position independence";
    case Aspect::debug_information:
      return "debug information";
    case Aspect::warning:
      return "warning";
    case Aspect::option:
      return "option";
    case Aspect::output_file:
      return "output";
    case Aspect::source:
      return "source";
    case Aspect::device_link:
      return "device link";
    case Aspect::library:
      return "library";
    case Aspect::library_order:
      return "order of libraries";
    case Aspect::library_folder:
      return "library folder";
    case Aspect::run_path:
      return "run path";
    case Aspect::link_option:
      return "link option";
    case Aspect::runtime:
      return "CUDA runtime";
    case Aspect::device_code:
      return "GPU code:";
    case Aspect::needed_library:
      return "needed library";
    case Aspect::exported_symbol:
      return "exported symbol";
    case Aspect::custom_command:
      return "custom command for";
    case Aspect::install_rule:
      return "install rule";
    case Aspect::custom_target:
      return "custom target";
    case Aspect::test:
      return "test";
    case Aspect::generated_line:
      return "generated line";
    case Aspect::existence:
      return "it";
  }
  return {};
}

// "definition NVCC=1 is lost"
std::string change_of(const Difference& difference) {
  const auto flat = [](const std::string& text) {
    return fmt::format("{}", fmt::join(os::split(text, "\n"), " "));
  };
  const std::string before = flat(difference.before);
  const std::string after = flat(difference.after);
  const std::string& name = difference.key.name;
  std::string subject(name_of(difference.key.aspect));
  if (!difference.before.empty() && !difference.after.empty()) {
    return fmt::format("{}{}{}: [{}] becomes [{}]", subject, name.empty() ? "" : " ", name, before,
                       after);
  }
  const std::string value = before + after;
  const bool value_says_it = os::contains(value, name) || difference.key.aspect == Aspect::warning;
  if (!name.empty() && !value_says_it) subject += " " + name;
  if (value != present) subject += value_says_it ? " " + value : " (" + value + ")";
  return subject + (difference.after.empty() ? " is lost" : " is new");
}

std::string size_of(const std::vector<repair::Change>& changes) {
  std::size_t added = 0;
  std::size_t removed = 0;
  for (const std::string& line : os::split(repair::as_patch(changes), "\n")) {
    added += line.starts_with('+');
    removed += line.starts_with('-');
  }
  // Each file's heading has a line of either kind.
  return fmt::format("{}, +{} -{} lines", os::format_count(changes.size(), "file"),
                     added - changes.size(), removed - changes.size());
}

class Writer {
 public:
  explicit Writer(const project::Workspace& workspace)
      : workspace_(workspace), root_(workspace.source()) {}

  void line(const std::string& text) {
    text_ +=
        report::printable(workspace_.in_original(os::replace_all(text, root_.string() + "/", ""))) +
        "\n";
  }

  std::string where(const report::Place& place) const {
    if (place.file.empty()) return {};
    const std::string file = report::shown_path(place.file, root_);
    return place.line == 0 ? file + ": " : fmt::format("{}:{}: ", file, place.line);
  }

  void remarks(std::string_view label, const std::vector<Remark>& remarks) {
    for (const Remark& remark : remarks) {
      line(fmt::format("{}: {}{}", label, where(remark.place), remark.text));
      if (!remark.manual_step.empty()) line("  by hand: " + remark.manual_step);
    }
  }

  // The differences with one excuse, or with none. One that many share is given once.
  void differences(const std::vector<Judged>& all, const Excuse* excuse,
                   const std::string& configuration = "") {
    std::vector<std::string> changes;
    std::map<std::string, std::set<std::string>> subjects;
    for (const auto& [difference, its_excuse] : all) {
      if (its_excuse != excuse) continue;
      const std::string change = change_of(difference);
      if (!subjects.contains(change)) changes.push_back(change);
      subjects[change].insert(!difference.source.empty()   ? difference.source.string()
                              : !difference.target.empty() ? "target " + difference.target
                                                           : "the project");
    }
    if (changes.empty()) return;
    line(excuse ? fmt::format("harmless[{}]: {}", excuse->name, excuse->reason)
                : "error: the migration would change the build" +
                      (configuration.empty() ? "" : " with " + configuration));
    const std::size_t most = excuse ? 4 : 40;
    for (std::size_t i = 0; i < std::min(most, changes.size()); ++i) {
      const std::set<std::string>& those = subjects[changes[i]];
      line(fmt::format("  {}{}: {}", *those.begin(),
                       those.size() > 1 ? fmt::format(" and {} more", those.size() - 1) : "",
                       changes[i]));
    }
    if (changes.size() > most) line(fmt::format("  and {} more", changes.size() - most));
  }

  void configurations(const std::vector<ConfigurationResult>& results) {
    for (const ConfigurationResult& result : results) {
      if (!result.why_unproved.empty()) {
        line(fmt::format("unproved: with {}: {}", result.label, result.why_unproved));
      }
      if (!result.failure.empty()) {
        line(fmt::format("error: the migrated project would not configure with {}: {}",
                         result.label, result.failure));
      }
      differences(result.differences, nullptr, result.label);
    }
  }

  void faults(const std::vector<report::Finding>& findings, bool colour) {
    text_ += workspace_.in_original(report::as_text(findings, root_, colour));
  }

  std::string text() && { return std::move(text_); }

 private:
  const project::Workspace& workspace_;
  std::filesystem::path root_;
  std::string text_;
};

std::string conclusion(const Migration& migration, bool written) {
  switch (migration.verdict) {
    case Verdict::nothing_to_migrate:
      return "the project does not use FindCUDA; nothing was changed";
    case Verdict::does_not_build:
      return "the project does not build as it is, so nothing can be proved; nothing was changed";
    case Verdict::untranslatable:
      return "not migrated; nothing was changed";
    case Verdict::changes_the_build:
      return fmt::format("not proved, so nothing was changed; {} the edits ({})",
                         written ? "--diff prints" : "the patch holds", size_of(migration.changes));
    case Verdict::proved:
      break;
  }
  std::string others;
  for (const ConfigurationResult& result : migration.configurations) {
    if (result.why_unproved.empty()) others += "\nproved the same commands with " + result.label;
  }
  return fmt::format("{}: {}\nproved the same: {}, {}, {} in their images{}",
                     written ? "migrated" : "would migrate", size_of(migration.migration_changes),
                     os::format_count(migration.compiles, "compile"),
                     os::format_count(migration.targets, "target"),
                     os::format_count(migration.device_symbols, "device symbol"), others);
}

}  // namespace

std::string summary(const Migration& migration, const project::Workspace& workspace, bool written,
                    bool colour) {
  Writer writer(workspace);
  const bool is_kept = written && migration.verdict == Verdict::proved;
  for (const report::Finding& finding : migration.repairs) {
    writer.line(fmt::format("{}[{}]: {}{}", is_kept ? "repaired" : "would repair", finding.rule,
                            writer.where(finding.place), finding.fixes[0].summary));
  }
  if (!migration.repairs.empty()) writer.line("repairs: " + size_of(migration.repair_changes));
  for (const Excuse& excuse : excuses()) writer.differences(migration.differences, &excuse);
  writer.remarks("note", migration.notes);
  writer.remarks("unproved", migration.unproved);
  writer.configurations(migration.configurations);
  writer.differences(migration.differences, nullptr);
  writer.remarks("error", migration.obstacles);
  writer.faults(migration.faults, colour);
  for (const std::string& line : os::split(conclusion(migration, written), "\n")) writer.line(line);
  return std::move(writer).text();
}

}  // namespace cuweld::migrate
