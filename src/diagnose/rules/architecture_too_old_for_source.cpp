#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnose/architecture_edits.h"
#include "diagnose/architectures.h"
#include "diagnose/failures.h"
#include "diagnose/linking.h"
#include "diagnose/rule.h"
#include "diagnose/trial.h"
#include "diagnose/user_values.h"
#include "diagnose/versions.h"
#include "nvcc/releases.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::architecture_too_old_for_source {
namespace {

constexpr std::string_view explanation = R"(
A file is compiled once for each architecture, and the oldest decides what it may use. For one that
is too old, a newer intrinsic is simply undefined, an overload such as `atomicAdd` for `double` is
missing, and ptxas refuses a newer instruction. A project that names no architecture gets nvcc's
default, which is its oldest or nearly so.

This is reported when a file fails to compile, and compiling it again for a newer architecture gets
past the error.

## Cure

Name only architectures that have the feature:

```cmake
set(CMAKE_CUDA_ARCHITECTURES 80 90)
```

To keep older GPUs, put the code under `#if __CUDA_ARCH__ >= 800`, and give them another way.
)";

using arch::Architecture;
using project::Compile;

bool is_refused_instruction(const buildlog::Message& message) {
  return os::contains(message.text, "requires .target") ||
         os::contains(message.text, "not supported on .target");
}

bool hints_at_architecture(const buildlog::Message& message) {
  if (message.problem == buildlog::Problem::undeclared_name) {
    return !message.detail.empty() || os::starts_with_one_of(message.subject, {"__", "atomic"});
  }
  return is_refused_instruction(message) || message.text.starts_with("#error") ||
         os::contains(message.text, "no instance of overloaded function") ||
         os::contains(message.text, "incomplete type") ||
         os::contains(message.text, "must be a class or namespace name");
}

bool chooses_architecture(const Flag& flag) {
  return os::is_one_of(
      flag.option.substr(0, flag.option.find('=')),
      {"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code"});
}

// The oldest architecture that compiles it, of those that brought new features.
std::optional<Architecture> needed_by(const Compile& compile, const buildlog::Message& error,
                                      const nvcc::Toolkit& toolkit) {
  const std::vector<Architecture> named = nvcc::Arguments(compile.arguments).architectures();
  const Architecture oldest = named.empty() ? toolkit.architectures.front() : named.front();
  std::vector<Architecture> candidates{{60}, {70}, {80}, {89}, {90}, {100}};
  const bool is_specific = os::contains(error.text, "not supported on .target");
  if (is_specific) candidates = {{90, arch::Features::specific}, {100, arch::Features::specific}};
  std::erase_if(candidates,
                [&](Architecture each) { return each <= oldest || !toolkit.supports(each); });
  const auto cures = [&](Architecture each) {
    return is_cured_by(
        fmt::format("-gencode=arch={},code={}", each.virtual_name(), each.real_name()),
        chooses_architecture, compile, error);
  };
  // An ordinary mistake should cost one trial, and not one for each.
  if (candidates.empty() || (!is_specific && !cures(candidates.back()))) return std::nullopt;
  const auto found = std::ranges::find_if(candidates, cures);
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

// A toolkit that has removed the architecture has a newer one for its default.
Edits set_architecture(const project::Project& project, const project::Target& target,
                       Architecture needed) {
  Edits edits = target.by_findcuda()
                    ? add_cuda_flag(target, "-arch=" + needed.real_name())
                    : set_default_property(project, target, architectures_property, needed.text());
  const nvcc::Release* last = nvcc::last_release_for(needed);
  if (!last || last == &nvcc::releases().back()) return edits;
  return below_toolkit(project, target.declaration(), release_after(last->version),
                       std::move(edits));
}

Diagnosis diagnose_compile(const Context& context, const Compile& compile, Architecture needed) {
  const project::Project& project = context.project;
  const std::vector<Architecture> named = nvcc::Arguments(compile.arguments).architectures();
  Diagnosis diagnosis{{
      .message = fmt::format("`{}` needs {}, but is compiled for {}",
                             compile.source.filename().string(), needed.real_name(),
                             named.empty() ? "nvcc's default" : named.front().real_name()),
      .help = fmt::format("build for {} and later, or guard the code with __CUDA_ARCH__",
                          needed.real_name()),
  }};
  const Substitute substitute = [&](Architecture each) -> std::optional<Architecture> {
    if (each >= needed) return each;
    return each == named.back() ? std::optional(needed) : std::nullopt;
  };
  std::vector<Edits> parts;
  for (const Architecture each : named) {
    if (each >= needed) break;
    for (const project::Trail& trail :
         architecture_trails(project, architecture_words(project, compile), each)) {
      if (parts.empty()) diagnosis.blame(trail);
      diagnosis.relate(trail, fmt::format("{} is too old as well", each.real_name()));
      parts.push_back(substitute_architectures(trail.front(), substitute));
    }
  }
  if (compile.target) {
    if (parts.empty()) {
      diagnosis.place = place_of(*compile.target);
      parts = {set_architecture(project, *compile.target, needed)};
    }
    diagnosis.relate(*compile.target);
  }
  const std::optional<Architecture> gpu = wanted_gpu(context);
  if (gpu && gpu->number < needed.number) {
    diagnosis.help = fmt::format("your {} GPU lacks the feature: guard the code with __CUDA_ARCH__",
                                 gpu->real_name());
  } else {
    offer(diagnosis, fmt::format("build for {} and later", needed.real_name()), parts);
  }
  return diagnosis;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  const Failures failures(project);
  std::vector<Diagnosis> found;
  // Each trial costs a compile, so one stands for all that stop with the same words.
  constexpr std::size_t most_trials = 4;
  std::map<std::string, std::optional<Architecture>> needed_by_error;
  for (const Compile& compile : project.compiles()) {
    const Messages& errors = failures.of(compile);
    if (errors.empty() || !compile.is_cuda() || !hints_at_architecture(*errors[0]) ||
        context.explained.contains(errors[0])) {
      continue;
    }
    const auto [known, is_new] = needed_by_error.try_emplace(errors[0]->text);
    if (is_new && needed_by_error.size() <= most_trials) {
      const std::optional<nvcc::Toolkit> toolkit = toolkit_of(project);
      if (!toolkit || toolkit->architectures.empty()) break;
      known->second = needed_by(compile, *errors[0], *toolkit);
    }
    if (!known->second) continue;
    Diagnosis& diagnosis = found.emplace_back(diagnose_compile(context, compile, *known->second));
    diagnosis.explains = errors;
    const report::Place place = place_of(project, *errors[0]);
    diagnosis.relate(place.file.empty() ? report::Place{compile.source} : place, errors[0]->text);
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  if (is_refused_instruction(message)) return Likelihood::certain;
  return os::contains(message.text, "overloaded function \"atomic") ? Likelihood::likely
                                                                    : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "architecture-too-old-for-source",
      .summary = "Device code uses a feature that one of its architectures lacks",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::architecture_too_old_for_source
