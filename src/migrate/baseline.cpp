#include "migrate/baseline.h"

#include "diagnose/diagnose.h"
#include "migrate/rewrite/compile_macros.h"
#include "os/text.h"
#include "repair/configurations.h"
#include "repair/editable_copy.h"
#include "repair/repair.h"

namespace cuweld::migrate {
namespace {

using project::Project;

// A migration would permanently lose flags that were meant for nvcc but never reached it.
bool is_ignored_flag(const report::Finding& finding) {
  return finding.rule == "legacy-variable-ignored" && finding.fixable();
}

bool is_error(const report::Finding& finding) {
  return finding.severity == report::Severity::error;
}

// The -D arguments that turn on every option which an if() around a load of FindCUDA tests. That
// includes the if() around the command that includes the file with the load.
std::vector<std::string> enable_guarding_options(const Project& project,
                                                 const ListfileIndex& index) {
  Statements guarded = index.findcuda_loads();
  for (const Statement* statement : index.calls_to({"add_subdirectory", "include"})) {
    const std::filesystem::path name = std::filesystem::path(statement->text(0)).stem();
    const auto is_included = [&](const Statement* load) {
      const std::filesystem::path& file = load->file->path();
      return file.stem() == name || file.parent_path().filename() == name;
    };
    if (std::ranges::any_of(index.findcuda_loads(), is_included)) guarded.push_back(statement);
  }
  std::set<std::string> arguments;
  for (const Statement* statement : guarded) {
    for (const Statement* outer = statement->opener; outer; outer = outer->opener) {
      for (std::size_t i = 0; outer->name() == "if" && i < outer->arguments().size(); ++i) {
        const std::string name = os::split(std::string(outer->text(i)) + "$?", "${}").front();
        const project::CacheEntry& entry = find_or_empty(project.cache(), name);
        const bool is_negated = i > 0 && outer->text(i - 1) == "NOT";
        if (entry.type == "BOOL" && !project::is_true(entry.value) && !is_negated) {
          arguments.insert("-D" + name + "=ON");
        }
      }
    }
  }
  return {arguments.begin(), arguments.end()};
}

// The configurations that may load FindCUDA, with the most likely one first.
std::vector<repair::Configuration> configurations_with_findcuda(const Project& project) {
  const ListfileIndex index(project);
  Statements goals =
      concat({index.compile_macro_calls(), index.findcuda_loads(), unresolved_inclusions(index)});
  // Any package's config file may load it.
  for (const Statement* search : index.calls_to({"find_package"})) {
    if (!search->ran() && search->text(0) != "CUDAToolkit") goals.push_back(search);
  }
  // The options that decide whether a command runs are those that its removal would depend on.
  std::vector<listfile::Edit> edits;
  for (const Statement* goal : goals)
    edits.push_back(listfile::remove(*goal->file, *goal->command));
  repair::EditableCopy editable_copy(project.run().source);
  const std::vector<repair::Change> changes =
      editable_copy.changes(editable_copy.edited({}, edits).value_or(repair::EditedFiles{}));
  std::vector<repair::Configuration> found;
  if (!changes.empty()) found = repair::other_configurations(project, changes).listed;
  if (const auto all_on = enable_guarding_options(project, index); !all_on.empty()) {
    std::erase_if(found, [&](const auto& each) { return each.arguments == all_on; });
    found.insert(found.begin(), {.arguments = all_on});
  }
  return found;
}

// Declaring a cache entry for the first time discards a normal variable of the same name.
bool load_discarded_settings(const Project& project, const project::Call& load) {
  const auto is_earlier_setting = [&](const project::Call* call) {
    return call->own() && call->index < load.index && call->command != "option" &&
           !os::has(call->arguments, "CACHE");
  };
  return std::ranges::any_of(project.cache(), [&](const auto& entry) {
    const std::string& name = entry.first;
    return (name.starts_with("CUDA_NVCC_FLAGS") ||
            os::is_one_of(name, {"CUDA_HOST_COMPILER", "CUDA_PROPAGATE_HOST_FLAGS",
                                 "CUDA_SEPARABLE_COMPILATION", "CUDA_USE_STATIC_CUDA_RUNTIME",
                                 "CUDA_GENERATED_OUTPUT_DIR", "CUDA_HOST_COMPILATION_CPP"})) &&
           std::ranges::any_of(project.variables().assignments(name), is_earlier_setting);
  });
}

Project build_if_it_uses_findcuda(project::Workspace& workspace, Project project) {
  if (!project.configured() || !traced_findcuda_load(project)) return project;
  return workspace.build_project(project);
}

}  // namespace

Project configure_until_stable(project::Workspace& workspace) {
  Project project = workspace.configure(/*afresh=*/true);
  const project::Call* load = project.configured() ? traced_findcuda_load(project) : nullptr;
  if (!load || !load_discarded_settings(project, *load)) return project;
  return workspace.configure(/*afresh=*/false);
}

Project configure_with_findcuda(project::Workspace& workspace, Migration& migration) {
  Project project = configure_until_stable(workspace);
  if (traced_findcuda_load(project)) return project;
  const std::vector<std::string> given = workspace.cmake_arguments();
  for (const repair::Configuration& configuration : configurations_with_findcuda(project)) {
    workspace.set_cmake_arguments(configuration.after(given));
    Project other = configure_until_stable(workspace);
    if (!traced_findcuda_load(other)) continue;
    migration.note("the proof is for " + join(configuration.arguments) + ", which loads FindCUDA");
    return other;
  }
  workspace.set_cmake_arguments(given);
  return project;
}

Project build_baseline(project::Workspace& workspace, Project configured, Migration& migration,
                       const Progress& on_step) {
  on_step("building it");
  Project project = build_if_it_uses_findcuda(workspace, std::move(configured));
  const bool is_broken =
      !project.configured() || (project.run().built && !tolerable_failures(project));
  const bool is_half_migrated =
      project.built() && std::ranges::any_of(project.compiles(), is_native_cuda);
  if (!is_broken && (!is_half_migrated ||
                     std::ranges::none_of(diagnose::diagnose(project, {}), is_ignored_flag))) {
    return project;
  }

  repair::Repair repaired = repair::repair(
      workspace, {}, [&](std::string_view trial) { on_step(fmt::format("repairing: {}", trial)); },
      [&](const auto& each) { return is_ignored_flag(each) || (is_broken && is_error(each)); });
  migration.repairs = std::move(repaired.mended);
  migration.repair_changes = std::move(repaired.changes);
  project = build_if_it_uses_findcuda(workspace, configure_with_findcuda(workspace, migration));
  if (tolerable_failures(project)) return project;
  for (const report::Finding& finding : repaired.hidden) {
    migration.note("a repair was undone, because the build then failed here: " + finding.message,
                   finding.place.file);
  }
  return project;
}

const project::Call* traced_findcuda_load(const Project& project) {
  for (const project::Call* macro : project.trace().calls("macro")) {
    if (!macro->arguments.empty() && os::lower_case(macro->arguments[0]) == "cuda_wrap_srcs") {
      return macro->caller ? macro->caller : macro;
    }
  }
  return nullptr;
}

Statements unresolved_inclusions(const ListfileIndex& index) {
  Statements found = index.calls_to({"include", "add_subdirectory", "find_package"});
  std::erase_if(found, [&](const Statement* each) {
    return each->ran() || !os::contains(each->text(0), "$") ||
           (index.inclusions(*each).size() == 1 && !each->text(0).ends_with('}'));
  });
  return found;
}

std::optional<std::set<std::string>> tolerable_failures(const Project& project) {
  std::set<std::string> failed;
  if (project.built()) return failed;
  if (!project.run().built) return std::nullopt;
  for (const std::string& line : os::split(project.run().built->output, "\n")) {
    if (!line.starts_with("FAILED: ")) continue;
    // Ninja 1.13 prints the exit status before the outputs.
    const std::size_t outputs = line.find(line.starts_with("FAILED: [code=") ? ']' : ':') + 1;
    failed.emplace(os::trim(std::string_view(line).substr(outputs)));
  }
  const auto is_built = [](const project::Target* target) {
    return target->made || target->artifact.empty() ||
           os::has(target->created_by->arguments, "EXCLUDE_FROM_ALL");
  };
  // A compile that belongs to a target is covered by that target.
  const auto is_compiled = [](const project::Compile& each) { return each.made || each.target; };
  if (failed.empty() || !std::ranges::all_of(project.compiles(), is_compiled) ||
      !std::ranges::all_of(project.targets(), is_built)) {
    return std::nullopt;
  }
  return failed;
}

std::vector<report::Finding> build_errors(const Project& project) {
  std::vector<report::Finding> findings = diagnose::diagnose(project, {});
  std::erase_if(findings, std::not_fn(is_error));
  for (report::Finding& finding : findings) finding.fixes.clear();
  return findings;
}

}  // namespace cuweld::migrate
