// The project is built as it is, rewritten, and built again in the same folder, so that paths
// compare as they are and unchanged C++ files are not compiled twice. Commands are compared before
// that second build: a rewrite that changes one is tried in a plainer form, at the cost of a
// configure. So are those of the other configurations, which are not built.
#include "migrate/migrate.h"

#include <fmt/format.h>

#include "migrate/arguments.h"
#include "migrate/baseline.h"
#include "migrate/configuration_proof.h"
#include "migrate/proof/circumstances.h"
#include "migrate/proof/products.h"
#include "migrate/rewrite/rewrite.h"
#include "os/error.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

using project::Project;

// The project's first use of FindCUDA, or null.
const Statement* use_of_findcuda(const Survey& survey) {
  Statements uses = survey.loads();
  if (uses.empty()) {
    uses =
        survey.named({"cuda_add_library", "cuda_add_executable", "cuda_compile", "cuda_compile_ptx",
                      "cuda_compile_cubin", "cuda_compile_fatbin", "cuda_wrap_srcs"});
  }
  return uses.empty() ? nullptr : uses.front();
}

void note_separate_projects(const Survey& survey, Migration& migration) {
  for (const std::filesystem::path& folder : survey.separate_projects()) {
    migration.notes.push_back(
        {{folder}, "a separate project that uses FindCUDA, to migrate by itself"});
  }
}

// Returns whether there are any.
bool refuse_outside_uses(const Survey& survey, Migration& migration) {
  for (const report::Place& place : survey.outside_uses()) {
    migration.obstacles.push_back({place, "this uses FindCUDA, and lies outside the project",
                                   "move the file into the project, and migrate again"});
    migration.verdict = Verdict::untranslatable;
  }
  return !survey.outside_uses().empty();
}

// One rewrite, as far as a configure can judge it.
struct Attempt {
  Choices choices;
  Rewrite rewrite;
  repair::Texts texts;
  std::vector<std::string> cmake_arguments;
  std::unique_ptr<Project> project;
  std::vector<Judged> differences;
  std::vector<ConfigurationResult> configurations;  // Only if there is no flaw without them.

  // In the configuration that is built, and in the others. Less is better.
  std::pair<std::size_t, std::size_t> flaws() const {
    if (!project->configured()) return {std::numeric_limits<std::size_t>::max(), 0};
    constexpr std::size_t weight_of_failure = 1000;
    std::size_t elsewhere = 0;
    for (const ConfigurationResult& each : configurations) {
      elsewhere += each.failure.empty() ? each.differences.size() : weight_of_failure;
    }
    return {std::ranges::count(differences, nullptr, &Judged::excuse), elsewhere};
  }

  bool is_flawless() const { return flaws().first == 0 && flaws().second == 0; }
};

class Migrator {
 public:
  Migrator(project::Workspace& workspace, const Project& before, Migration& migration,
           const Progress& on_step)
      : workspace_(workspace),
        before_(before),
        migration_(migration),
        on_step_(on_step),
        given_arguments_(workspace.cmake_arguments()),
        survey_(workspace.source(), &before),
        flow_(survey_),
        scratch_(workspace, before),
        commands_(scratch_.commands_of(before)),
        products_(record_products(before)),
        circumstances_(circumstances_of(before, commands_, Toolkit(before))),
        other_configurations_(scratch_, before, given_arguments_) {}

  Verdict run() {
    note_what_is_left_alone();
    if (refuse_outside_uses(survey_, migration_)) return Verdict::untranslatable;
    Attempt best = propose({});
    if (!best.rewrite.obstacles.empty()) {
      migration_.obstacles = best.rewrite.obstacles;
      return Verdict::untranslatable;
    }
    on_step_("configuring it without FindCUDA");
    examine(best);
    while (!best.is_flawless() && improve(best)) {
    }
    if (!scratch_.holds(best.texts, best.cmake_arguments)) {
      best.project = scratch_.configure(best.texts, best.cmake_arguments);
    }
    return conclude(best);
  }

 private:
  // Takes the first of the plainer choices that leaves fewer flaws, if there is one.
  bool improve(Attempt& best) {
    for (bool Choices::* choice :
         {&Choices::silence_dormant_settings, &Choices::keep_policies,
          &Choices::flags_for_each_target, &Choices::keep_oldest_policies}) {
      Choices choices = best.choices;
      choices.*choice = true;
      Attempt next = propose(choices);
      if (next.texts == best.texts || !next.rewrite.obstacles.empty()) continue;
      on_step_("that changes the build, so trying a plainer way");
      examine(next);
      if (next.flaws() >= best.flaws()) continue;
      best = std::move(next);
      return true;
    }
    return false;
  }

  Attempt propose(const Choices& choices) {
    const Original original{before_,
                            survey_,
                            flow_,
                            commands_,
                            defines(given_arguments_, "CUDA_TOOLKIT_ROOT_DIR") ||
                                defines(given_arguments_, "CUDA_NVCC_EXECUTABLE"),
                            defines(given_arguments_, "CUDA_HOST_COMPILER")};
    Attempt attempt{choices, rewrite(original, choices)};
    if (!attempt.rewrite.obstacles.empty()) return attempt;
    std::optional<repair::Texts> texts = scratch_.draft().edited({}, attempt.rewrite.edits);
    if (!texts)
      throw os::Error("two edits of the migration overlap", "please report this as a bug");
    attempt.texts = std::move(*texts);
    attempt.cmake_arguments = translated_arguments(given_arguments_, attempt.rewrite.flags_variable,
                                                   before_.tools().cuda_compiler.string());
    return attempt;
  }

  void examine(Attempt& attempt) {
    attempt.project = scratch_.configure(attempt.texts, attempt.cmake_arguments);
    if (!attempt.project->configured()) return;
    judge(commands_, scratch_.commands_of(*attempt.project), attempt.differences);
    if (!attempt.is_flawless() || findcuda_load(*attempt.project)) return;

    const repair::Configurations others = configurations_to_prove(
        before_, survey_, scratch_.draft().changes(attempt.texts), attempt.rewrite.build_types);
    for (const repair::Configuration& configuration : others.listed) {
      on_step_("comparing the two with " + configuration.label);
      attempt.configurations.push_back(other_configurations_.compare(
          configuration, attempt.texts, attempt.rewrite.flags_variable));
    }
    for (const repair::Configuration& configuration : others.omitted) {
      attempt.configurations.push_back({configuration.label, "there are too many to try them all"});
    }
  }

  void judge(const Snapshot& before, const Snapshot& after, std::vector<Judged>& differences) {
    for (Difference& difference : compare(before, after)) {
      const Excuse* excuse = excuse_for(difference, circumstances_);
      differences.push_back({std::move(difference), excuse});
    }
  }

  // Nothing that FindCUDA made may stand in for what the migrated project fails to make.
  std::unique_ptr<Project> build(const Attempt& attempt) {
    on_step_("building it without FindCUDA");
    for (const project::Compile& compile : before_.compiles()) {
      if (compile.by_findcuda) std::filesystem::remove(compile.output);
    }
    for (const project::Target* target : before_.targets()) {
      if (!target->imported && !target->artifact.empty()) std::filesystem::remove(target->artifact);
    }
    project::Run run = attempt.project->run();
    run.built = workspace_.build_all(*attempt.project);
    return std::make_unique<Project>(std::move(run));
  }

  bool builds_as_well(const Project& after) {
    const auto failed = failures_beside_binaries(after);
    if (!failed || !std::ranges::includes(*failures_beside_binaries(before_), *failed))
      return false;
    for (const std::string& outputs : *failed) {
      migration_.notes.push_back(
          {{}, os::split(outputs, " ").front() + " fails to build, as it did before"});
    }
    return true;
  }

  Verdict conclude(Attempt& attempt) {
    migration_.migration_changes = scratch_.draft().changes(attempt.texts);
    migration_.unproved = attempt.rewrite.unproved;
    std::erase_if(migration_.unproved,
                  [&](const Remark& each) { return other_configurations_.has_run(each.place); });
    std::ranges::copy(attempt.rewrite.notes, std::back_inserter(migration_.notes));
    for (const std::string& argument : attempt.cmake_arguments) {
      if (os::has(given_arguments_, argument) || os::has(given_arguments_, argument.substr(2)))
        continue;
      migration_.notes.push_back({{}, "configure the migrated project with " + argument});
    }

    bool has_built = false;
    if (const project::Call* load = findcuda_load(*attempt.project)) {
      const project::Call* own = load->own_call();
      migration_.obstacles.push_back(
          {own ? report::Place{own->script->path(), own->line} : report::Place{},
           "this still loads FindCUDA, from " + load->script->path().string(),
           "use a release of that package which does without FindCUDA"});
    } else if (attempt.is_flawless()) {
      attempt.project = build(attempt);
      has_built = builds_as_well(*attempt.project);
      if (has_built) judge(products_, record_products(*attempt.project), attempt.differences);
    }
    if (!attempt.project->configured() || (attempt.project->run().built && !has_built)) {
      migration_.faults = faults_of(*attempt.project);
    }
    const bool is_proved = has_built && attempt.is_flawless();
    migration_.differences = std::move(attempt.differences);
    migration_.configurations = std::move(attempt.configurations);
    count_what_was_compared();
    return is_proved ? Verdict::proved : Verdict::changes_the_build;
  }

  void note_what_is_left_alone() {
    for (const std::filesystem::path& file : survey_.vendored()) {
      if (file.parent_path().filename() == "FindCUDA") continue;
      migration_.notes.push_back({{file}, "a copy of one of CMake's modules, which is not edited"});
    }
    note_separate_projects(survey_, migration_);
  }

  void count_what_was_compared() {
    migration_.compiles = before_.compiles().size();
    migration_.targets = std::ranges::count_if(
        before_.targets(), [](const auto* target) { return !target->artifact.empty(); });
    for (const Record& record : products_) {
      migration_.device_symbols += std::ranges::count_if(record.settings, [](const auto& setting) {
        return setting.first.aspect == Aspect::device_code;
      });
    }
  }

  project::Workspace& workspace_;
  const Project& before_;
  Migration& migration_;
  const Progress& on_step_;
  const std::vector<std::string> given_arguments_;
  const Survey survey_;
  const ControlFlow flow_;
  ScratchProject scratch_;
  const Snapshot commands_;
  const Snapshot products_;
  Circumstances circumstances_;
  ConfigurationProof other_configurations_;
};

std::vector<repair::Change> one_after_another(std::vector<repair::Change> changes,
                                              const std::vector<repair::Change>& later) {
  for (const repair::Change& change : later) {
    const auto earlier = std::ranges::find(changes, change.file, &repair::Change::file);
    (earlier == changes.end() ? changes.emplace_back(change) : *earlier).after = change.after;
  }
  return changes;
}

// Whether a project that did not configure may use FindCUDA in a way that its text does not show.
bool may_hide_findcuda(const Survey& survey) {
  return !unresolved_inclusions(survey).empty() ||
         std::ranges::any_of(survey.templates(), [](const auto& entry) {
           return entry.first.filename() == "CMakeLists.txt" ||
                  (entry.first.extension() == ".cmake" &&
                   os::contains(os::lower_case(entry.second), "find_package(cuda"));
         });
}

// The verdict on a project whose configure does not load FindCUDA. Nothing if it has to be
// repaired.
std::optional<Verdict> verdict_without_findcuda(const Project& project, Migration& migration) {
  const Survey survey(project.run().source, &project);
  if (refuse_outside_uses(survey, migration)) return Verdict::untranslatable;
  const Statement* use = use_of_findcuda(survey);
  if (!project.configured() && (use || may_hide_findcuda(survey))) return std::nullopt;
  if (!use) {
    note_separate_projects(survey, migration);
    return Verdict::nothing_to_migrate;
  }
  migration.obstacles = {{place_of(*use),
                          "this configure does not load FindCUDA, so nothing can be proved",
                          "give the options that lead here after --"}};
  return Verdict::untranslatable;
}

}  // namespace

Migration migrate(project::Workspace& workspace, const Progress& on_step) {
  Migration migration;
  const std::filesystem::path top = workspace.source() / "CMakeLists.txt";
  if (listfile::File(top, os::read_file(top)).error()) {
    throw os::Error("CMakeLists.txt has a syntax error", "`cuweld check` says where");
  }
  const auto is_settled = [&](const Project& project) {
    const auto verdict =
        findcuda_load(project) ? std::nullopt : verdict_without_findcuda(project, migration);
    migration.verdict = verdict.value_or(migration.verdict);
    return verdict.has_value();
  };
  on_step("configuring the project as it is");
  std::unique_ptr<Project> before = configure_with_findcuda(workspace, migration);
  if (is_settled(*before)) return migration;
  before = build_baseline(workspace, std::move(before), migration, on_step);
  if (is_settled(*before)) return migration;
  const auto nvcc = before->cache().find("CUDA_NVCC_EXECUTABLE");
  if (nvcc != before->cache().end() && !project::Value{nvcc->second.value}.is_true()) {
    throw os::Error("FindCUDA finds no CUDA toolkit, and the proof needs one",
                    "put nvcc on PATH, or give -DCUDA_TOOLKIT_ROOT_DIR=FOLDER after --");
  }
  if (!failures_beside_binaries(*before)) {
    migration.faults = faults_of(*before);
    migration.verdict = Verdict::does_not_build;
    return migration;
  }
  migration.verdict = Migrator(workspace, *before, migration, on_step).run();
  migration.changes = one_after_another(migration.repair_changes, migration.migration_changes);
  return migration;
}

}  // namespace cuweld::migrate
