// Exported targets now link to CUDA:: targets, so the project's installed package must find them.
// Other projects in the same tree, which do not use CUDA, keep their packages as they are.
#include "migrate/rewrite/passes.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// Adds find_package(CUDAToolkit) before the line that includes the exported targets, and returns
// whether the file then has one. A template is not valid CMake code, so it is read line by line.
bool add_find_package(Context& ctx, const std::filesystem::path& file, const std::string& text) {
  if (os::contains(text, "CUDAToolkit")) return true;
  int number = 1;
  for (std::string_view rest = text; !rest.empty(); ++number) {
    const std::size_t begin = text.size() - rest.size();
    const std::string line = os::lower_case(std::string(os::take_line(rest)));
    if (!os::trim(line).starts_with("include") || !os::contains(line, ".cmake")) continue;
    // The search is QUIET because the same template may serve a build without CUDA.
    const std::string find = line.substr(0, line.find_first_not_of(" \t")) +
                             "find_package(CUDAToolkit QUIET)" +
                             (line.ends_with('\r') ? "\r\n" : "\n");
    ctx.editor.edit_template({file, {begin, begin}, find});
    ctx.editor.note({file, number},
                    "the installed package now finds the CUDA:: targets that it uses; the proof "
                    "does not cover this edit");
    return true;
  }
  return false;
}

// The directory of the innermost project() around a call.
const project::Directory* project_of(const Context& ctx, const project::Call& call) {
  const std::vector<const project::Call*>& projects = ctx.project.trace().calls("project");
  const project::Directory* directory = call.directory;
  while (directory->parent &&
         std::ranges::count(projects, directory, &project::Call::directory) == 0) {
    directory = directory->parent;
  }
  return directory;
}

// Whether a project has a target that FindCUDA creates, or uses a library that FindCUDA finds.
bool uses_toolkit(const Context& ctx, const project::Directory* owner) {
  const auto is_in_project = [&](auto* call) { return project_of(ctx, *call) == owner; };
  for (const std::string& variable : ctx.index.variables_starting_with("CUDA_")) {
    if (!os::contains(variable, "_LIBRAR")) continue;
    for (const VariableUse& use : ctx.index.uses(variable)) {
      if (std::ranges::any_of(use.statement->runs, is_in_project)) return true;
    }
  }
  return std::ranges::any_of(ctx.project.targets(), [&](const project::Target* target) {
    return target->by_findcuda() && is_in_project(target->created_by);
  });
}

// The <name>Config.cmake.in files that a project configures.
std::set<std::filesystem::path> config_templates(const Context& ctx,
                                                 const project::Directory* owner) {
  std::set<std::filesystem::path> files;
  for (const Statement* statement :
       ctx.index.calls_to({"configure_file", "configure_package_config_file"})) {
    for (const project::Call* run : statement->runs) {
      if (run->arguments.empty() || project_of(ctx, *run) != owner) continue;
      auto file = std::filesystem::weakly_canonical(run->directory->source() / run->arguments[0]);
      if (os::lower_case(file).ends_with("config.cmake.in")) files.insert(std::move(file));
    }
  }
  return files;
}

}  // namespace

void update_package_configs(Context& ctx) {
  std::set<const project::Directory*> seen_projects;
  std::set<std::filesystem::path> seen_files;
  for (const Statement* statement : ctx.index.calls_to({"install", "export"})) {
    if (statement->text(0) != "EXPORT") continue;
    for (const project::Call* run : statement->runs) {
      const project::Directory* owner = project_of(ctx, *run);
      if (!seen_projects.insert(owner).second || !uses_toolkit(ctx, owner)) continue;
      bool finds_toolkit = false;
      for (const std::filesystem::path& file : config_templates(ctx, owner)) {
        finds_toolkit |= !seen_files.insert(file).second ||
                         add_find_package(ctx, file, find_or_empty(ctx.index.templates(), file));
      }
      if (finds_toolkit) continue;
      ctx.editor.note(statement->place(),
                      "exported targets may now link to CUDA:: targets, so their users need "
                      "find_package(CUDAToolkit)");
    }
  }
}

}  // namespace cuweld::migrate
