#include "builder/build_types.h"

#include <fmt/format.h>

#include <algorithm>

#include "os/error.h"
#include "os/text.h"
#include "project/readers/file_api.h"
#include "project/readers/read_project.h"

namespace cuweld::builder {

Configuration choose_configuration(const project::CMakeRun& run, const std::string& wanted,
                                   bool prefers_release) {
  const std::vector<std::string> known = project::generated_configurations(run.build);
  if (known.empty()) return {wanted};
  if (!wanted.empty()) {
    const auto found = std::ranges::find(known, os::lower_case(wanted), os::lower_case);
    if (found != known.end()) return {*found};
    throw os::Error(fmt::format("the project has no configuration named {}", wanted),
                    fmt::format("it has {}", fmt::join(known, ", ")));
  }
  const project::Trace trace = project::read_trace(run.source, run.build);
  const auto own = project::Variables(trace, project::read_cache(run.build))
                       .at_end_of(trace.directories().front(), "CMAKE_DEFAULT_BUILD_TYPE");
  if (own && os::has(known, own->text)) return {own->text, true};
  if (prefers_release && os::has(known, "Release")) return {"Release"};
  return {known.front(), true};
}

std::optional<report::Warning> check_configuration(const project::Project& project,
                                                   const std::string& wanted) {
  if (wanted.empty() || !project.configured()) return std::nullopt;
  const std::vector<std::string> built = project::generated_configurations(project.run().build);
  if (built.size() == 1 && os::lower_case(built[0]) != os::lower_case(wanted)) {
    return report::Warning{
        "config-overridden",
        fmt::format("--config {} was overridden: the configuration is `{}`", wanted, built[0]),
        "have the project set CMAKE_BUILD_TYPE only if(NOT CMAKE_BUILD_TYPE)"};
  }
  // CMake takes any name for a configuration, and builds a misspelt one without optimisation.
  const std::string suffix = "_flags_" + os::lower_case(wanted);
  const bool has_flags = std::ranges::any_of(project.cache(), [&](const auto& entry) {
    return os::lower_case(entry.first).ends_with(suffix) && !entry.second.value.empty();
  });
  if (has_flags || project.compiles().empty()) return std::nullopt;
  return report::Warning{"config-without-flags",
                         fmt::format("the cache has no flags for the configuration {}", wanted),
                         "CMake's own are Debug, Release, RelWithDebInfo and MinSizeRel"};
}

}  // namespace cuweld::builder
