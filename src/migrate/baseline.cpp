#include "migrate/baseline.h"

#include <fmt/format.h>

#include "diagnose/diagnose.h"
#include "migrate/rewrite/survey.h"
#include "os/text.h"
#include "repair/configurations.h"
#include "repair/draft.h"
#include "repair/repair.h"

namespace cuweld::migrate {
namespace {

using project::Project;

// Flags that were meant for nvcc and never got there would be lost for good by a migration.
bool is_left_over(const report::Finding& finding) {
  return finding.rule == "legacy-variable-ignored" && finding.fixable();
}

bool is_error(const report::Finding& finding) {
  return finding.severity == report::Severity::error;
}

// The project's options that are off, and that an if() around a find_package(CUDA) asks for. For a
// file that did not run, the if() is that around the command that would bring it in.
repair::Configuration gpu_switches(const Project& project, const Survey& survey) {
  std::vector<const Statement*> guarded = survey.loads();
  for (const Statement* statement : survey.named({"add_subdirectory", "include"})) {
    const std::filesystem::path name = std::filesystem::path(statement->text(0)).stem();
    const auto brings_in = [&](const Statement* load) {
      const std::filesystem::path& file = load->file->path();
      return file.stem() == name || file.parent_path().filename() == name;
    };
    if (std::ranges::any_of(survey.loads(), brings_in)) guarded.push_back(statement);
  }
  std::set<std::string> switches;
  for (const Statement* statement : guarded) {
    for (const Statement* block = statement->opener; block; block = block->opener) {
      for (std::size_t i = 0; block->name() == "if" && i < block->arguments().size(); ++i) {
        const std::string name = os::split(std::string(block->text(i)) + "$?", "${}").front();
        const auto entry = project.cache().find(name);
        const bool is_negated = i > 0 && block->text(i - 1) == "NOT";
        if (entry != project.cache().end() && entry->second.type == "BOOL" && !is_negated &&
            !project::Value{entry->second.value}.is_true()) {
          switches.insert(name);
        }
      }
    }
  }
  repair::Configuration all;
  for (const std::string& name : switches) all.arguments.push_back("-D" + name + "=ON");
  return all;
}

// The configurations that may reach a load of FindCUDA, the likeliest first.
std::vector<repair::Configuration> ways_to_findcuda(const Project& project) {
  const Survey survey(project.run().source, &project);
  Statements goals = survey.named({"cuda_add_library", "cuda_add_executable", "cuda_compile"});
  std::ranges::copy(survey.loads(), std::back_inserter(goals));
  std::ranges::copy(unresolved_inclusions(survey), std::back_inserter(goals));
  for (const Statement* search : survey.named({"find_package"})) {
    // Any package file may load it.
    if (!search->ran() && search->text(0) != "CUDAToolkit") goals.push_back(search);
  }
  // The options that govern a command are those that would govern its removal.
  std::vector<listfile::Edit> edits;
  for (const Statement* goal : goals)
    edits.push_back(listfile::remove(*goal->file, *goal->command));
  repair::Draft draft(project.run().source);
  const std::vector<repair::Change> changes =
      draft.changes(draft.edited({}, edits).value_or(repair::Texts{}));
  std::vector<repair::Configuration> ways;
  if (!changes.empty()) ways = repair::other_configurations(project, changes).listed;
  if (repair::Configuration all = gpu_switches(project, survey); !all.arguments.empty()) {
    std::erase_if(ways, [&](const auto& way) { return way.arguments == all.arguments; });
    ways.insert(ways.begin(), std::move(all));
  }
  return ways;
}

bool is_setting_of_findcuda(std::string_view variable) {
  return variable.starts_with("CUDA_NVCC_FLAGS") ||
         os::is_one_of(variable, {"CUDA_HOST_COMPILER", "CUDA_PROPAGATE_HOST_FLAGS",
                                  "CUDA_SEPARABLE_COMPILATION", "CUDA_USE_STATIC_CUDA_RUNTIME",
                                  "CUDA_GENERATED_OUTPUT_DIR", "CUDA_HOST_COMPILATION_CPP"});
}

// On a first configure, FindCUDA's new cache entries wipe what the project has set before them.
// Its builds configure again by themselves, and from then on the project's values hold.
bool has_wiped_settings(const Project& project, const project::Call& load) {
  const auto comes_first = [&](const project::Call* call) {
    return call->own() && call->index < load.index && call->command != "option" &&
           !os::has(call->arguments, "CACHE");
  };
  return std::ranges::any_of(project.cache(), [&](const auto& entry) {
    return is_setting_of_findcuda(entry.first) &&
           std::ranges::any_of(project.variables().assignments(entry.first), comes_first);
  });
}

std::unique_ptr<Project> build(project::Workspace& workspace, std::unique_ptr<Project> project) {
  if (!project->configured() || !findcuda_load(*project)) return project;
  project::Run run = project->run();
  run.built = workspace.build_all(*project);
  return std::make_unique<Project>(std::move(run));
}

}  // namespace

Statements unresolved_inclusions(const Survey& survey) {
  Statements found = survey.named({"include", "add_subdirectory", "find_package"});
  std::erase_if(found, [&](const Statement* each) {
    return each->ran() || !os::contains(each->text(0), "$") ||
           (survey.inclusions(*each).size() == 1 && !each->text(0).ends_with('}'));
  });
  return found;
}

std::unique_ptr<Project> configure_until_stable(project::Workspace& workspace) {
  auto project = std::make_unique<Project>(workspace.configure(/*afresh=*/true));
  const project::Call* load = project->configured() ? findcuda_load(*project) : nullptr;
  if (!load || !has_wiped_settings(*project, *load)) return project;
  return std::make_unique<Project>(workspace.configure(/*afresh=*/false));
}

std::unique_ptr<Project> configure_with_findcuda(project::Workspace& workspace,
                                                 Migration& migration) {
  std::unique_ptr<Project> project = configure_until_stable(workspace);
  if (findcuda_load(*project)) return project;
  const std::vector<std::string> given = workspace.cmake_arguments();
  for (const repair::Configuration& way : ways_to_findcuda(*project)) {
    std::vector<std::string> arguments = given;
    append(arguments, way.arguments);
    workspace.set_cmake_arguments(std::move(arguments));
    std::unique_ptr<Project> other = configure_until_stable(workspace);
    if (!findcuda_load(*other)) continue;
    migration.notes.push_back(
        {{},
         fmt::format("the proof is for {}, which loads FindCUDA", fmt::join(way.arguments, " "))});
    return other;
  }
  workspace.set_cmake_arguments(given);
  return project;
}

const project::Call* findcuda_load(const Project& project) {
  for (const project::Call* definition : project.trace().calls("macro")) {
    if (definition->arguments.empty() ||
        os::lower_case(definition->arguments[0]) != "cuda_wrap_srcs") {
      continue;
    }
    return definition->caller ? definition->caller : definition;
  }
  return nullptr;
}

std::optional<std::set<std::string>> failures_beside_binaries(const Project& project) {
  std::set<std::string> failed;
  if (project.built()) return failed;
  if (!project.run().built) return std::nullopt;
  const auto is_made = [](const project::Target* target) {
    return target->made || target->artifact.empty() ||
           os::has(target->created_by->arguments, "EXCLUDE_FROM_ALL");
  };
  for (const std::string& line : os::split(project.run().built->output, "\n")) {
    if (!line.starts_with("FAILED: ")) continue;
    // Ninja 1.13 puts the exit status first.
    const std::size_t outputs =
        line.starts_with("FAILED: [code=") ? line.find(']') : line.find(':');
    failed.emplace(os::trim(std::string_view(line).substr(outputs + 1)));
  }
  const bool has_compiled = std::ranges::all_of(
      project.compiles(), [](const auto& compile) { return compile.made || compile.target; });
  if (failed.empty() || !has_compiled || !std::ranges::all_of(project.targets(), is_made))
    return std::nullopt;
  return failed;
}

std::vector<report::Finding> faults_of(const Project& project) {
  std::vector<report::Finding> findings = diagnose::diagnose(project, {});
  std::erase_if(findings, std::not_fn(is_error));
  for (report::Finding& finding : findings) finding.fixes.clear();
  return findings;
}

std::unique_ptr<Project> build_baseline(project::Workspace& workspace,
                                        std::unique_ptr<Project> configured, Migration& migration,
                                        const Progress& on_step) {
  on_step("building it");
  std::unique_ptr<Project> project = build(workspace, std::move(configured));
  const bool is_broken =
      !project->configured() || (project->run().built && !failures_beside_binaries(*project));
  const bool is_half_migrated =
      project->built() && std::ranges::any_of(project->compiles(), [](const auto& compile) {
        return compile.is_cuda() && !compile.custom;
      });
  if (!is_broken &&
      (!is_half_migrated || std::ranges::none_of(diagnose::diagnose(*project, {}), is_left_over))) {
    return project;
  }

  repair::Repair repaired = repair::repair(
      workspace, {}, [&](std::string_view trial) { on_step(fmt::format("repairing: {}", trial)); },
      [&](const report::Finding& finding) {
        return is_left_over(finding) || (is_broken && is_error(finding));
      });
  migration.repairs = std::move(repaired.mended);
  migration.repair_changes = std::move(repaired.changes);
  project = build(workspace, configure_with_findcuda(workspace, migration));
  if (!failures_beside_binaries(*project)) {
    for (const report::Finding& finding : repaired.hidden) {
      migration.notes.push_back(
          {{finding.place.file}, "a repair was taken back, as then: " + finding.message});
    }
  }
  return project;
}

}  // namespace cuweld::migrate
