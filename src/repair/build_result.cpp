#include "repair/build_result.h"

#include <algorithm>

namespace cuweld::repair {

BuildResult build_result_of(const project::Project& project) {
  BuildResult result{.configured = project.configured(), .built = project.built()};
  const auto note = [&](const project::Step& step) {
    result.steps[step.output.lexically_proximate(project.run().build)] = {step.arguments,
                                                                          step.made};
  };
  std::ranges::for_each(project.compiles(), note);
  for (const project::Target* target : project.targets()) {
    if (target->device_link) note(*target->device_link);
    if (target->link) note(*target->link);
  }
  for (const buildlog::Message& message : project.messages()) {
    if (message.is_error) result.errors.insert(message.output + ": " + message.text);
  }
  return result;
}

bool breaks(const BuildResult& before, const BuildResult& after) {
  if (before.configured && !after.configured) return true;
  if (after.built) return false;
  return before.built || std::ranges::any_of(after.steps, [&](const auto& entry) {
           const auto earlier = before.steps.find(entry.first);
           return !entry.second.made && earlier != before.steps.end() && earlier->second.made;
         });
}

bool removes_an_error(const BuildResult& before, const BuildResult& after) {
  return !std::ranges::includes(after.errors, before.errors);
}

std::set<std::filesystem::path> newly_made(const BuildResult& before, const BuildResult& after) {
  std::set<std::filesystem::path> outputs;
  for (const auto& [output, step] : after.steps) {
    const auto earlier = before.steps.find(output);
    if (step.made && earlier != before.steps.end() && !earlier->second.made) outputs.insert(output);
  }
  return outputs;
}

bool proves(const BuildResult& before, const BuildResult& after) {
  if (breaks(before, after)) return false;
  if (after.built || (after.configured && !before.configured)) return true;
  return std::ranges::any_of(after.steps, [&](const auto& entry) {
    const auto earlier = before.steps.find(entry.first);
    return entry.second.made && (earlier == before.steps.end() || !earlier->second.made ||
                                 earlier->second.command != entry.second.command);
  });
}

}  // namespace cuweld::repair
