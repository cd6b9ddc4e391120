#include "builder/summary.h"

#include <fmt/core.h>

#include <set>

#include "builder/architectures.h"
#include "os/text.h"
#include "report/finding.h"

namespace cuweld::builder {
namespace {

// The names in -DNAME=..., -DNAME:TYPE=... and -D NAME=...
std::set<std::string> defined_variables(const std::vector<std::string>& arguments) {
  std::set<std::string> names;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!arguments[index].starts_with("-D")) continue;
    std::string definition = arguments[index].substr(2);
    if (definition.empty() && ++index < arguments.size()) definition = arguments[index];
    names.insert(definition.substr(0, definition.find_first_of(":=")));
  }
  return names;
}

// CMake lists them at the end of a successful configure, including cuweld's own.
std::vector<std::string> unused_variables(const project::Project& project) {
  for (const buildlog::Message& message : project.messages()) {
    if (message.text.starts_with("Manually-specified variables were not used")) {
      return os::split(message.text.substr(message.text.find(':') + 1), " ");
    }
  }
  return {};
}

report::Warning warn_of_unused(const project::Project& project, const std::string& name,
                               const std::vector<std::string>& unused) {
  std::string help = "check its spelling, and whether it needs another option to be on";
  std::size_t nearest = std::max<std::size_t>(2, name.size() / 4) + 1;
  for (const auto& [other, entry] : project.cache()) {
    if (entry.type == "INTERNAL" || os::has(unused, other)) continue;
    const std::size_t distance = os::edit_distance(os::upper_case(name), os::upper_case(other));
    if (distance >= nearest) continue;
    nearest = distance;
    help = fmt::format("did you mean {}?", other);
  }
  return {"unused-variable", fmt::format("-D{} was not used by the project", name), help};
}

}  // namespace

report::Summary summarise(const project::Project& project,
                          const std::vector<std::string>& cmake_arguments) {
  report::Summary summary{.configured = project.configured(),
                          .built = project.built(),
                          .configuration = project.configuration()};
  for (const project::Target* target : project.targets()) summary.targets.push_back(target->name);
  std::vector<const project::Compile*> compiles;
  std::set<std::string> files;
  for (const project::Compile& compile : project.compiles()) {
    if (!compile.is_cuda()) continue;
    compiles.push_back(&compile);
    files.insert(report::shown_path(compile.source, project.run().source));
  }
  summary.cuda_files.assign(files.begin(), files.end());
  summary.architectures = code_names(compiles);

  if (project.configured() && compiles.empty()) {
    summary.warnings.push_back({"no-cuda",
                                "no CUDA file was judged, as this configuration compiles none",
                                how_to_enable_cuda(project)});
  }
  const std::vector<std::string> unused = unused_variables(project);
  for (const std::string& name : defined_variables(cmake_arguments)) {
    if (os::has(unused, name)) summary.warnings.push_back(warn_of_unused(project, name, unused));
  }
  return summary;
}

}  // namespace cuweld::builder
