#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "diagnose/edits/architectures.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/edits/defaults.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/architectures.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/recompile.h"
#include "diagnose/rule.h"
#include "nvcc/command_line.h"
#include "nvcc/releases.h"
#include "nvcc/toolkit.h"

namespace cuweld::diagnose::rules::architecture_too_old_for_source {
namespace {

constexpr std::string_view explanation = R"(
A file is compiled once for each architecture, and the oldest decides what it may use. For one that
is too old, a newer intrinsic is simply undefined, an overload such as `atomicAdd` for `double` is
missing, and ptxas rejects a newer instruction. A project that names no architecture gets nvcc's
default, which is its oldest or nearly so.

This is reported when a file fails to compile, and compiling it again for a newer architecture gets
past the error.

## How to fix

Name only architectures that have the feature:

```cmake
set(CMAKE_CUDA_ARCHITECTURES 80 90)
```

To keep older GPUs, put the code under `#if __CUDA_ARCH__ >= 800`, and write a fallback for them.
)";

bool is_unsupported_instruction(const Message& message) {
  return os::contains(message.text, "requires .target") ||
         os::contains(message.text, "not supported on .target");
}

bool hints_at_architecture(const Message& message) {
  if (message.problem == Problem::undeclared_name) {
    return !message.detail.empty() || os::starts_with_one_of(message.subject, {"__", "atomic"});
  }
  return is_unsupported_instruction(message) || message.text.starts_with("#error") ||
         contains_one_of(message.text, {"no instance of overloaded function", "incomplete type",
                                        "must be a class or namespace name"});
}

bool chooses_architecture(const Flag& flag) {
  return nvcc::parse_option(flag.option).names_architectures();
}

// The oldest architecture for which the file compiles, among those that introduced new features.
std::optional<Architecture> oldest_working_architecture(const Compile& compile,
                                                        const Message& error,
                                                        const nvcc::Toolkit& toolkit) {
  const Architectures named = nvcc::CommandLine(compile.arguments).architectures();
  const Architecture oldest = named.empty() ? toolkit.architectures.front() : named.front();
  Architectures candidates{{60}, {70}, {80}, {89}, {90}, {100}};
  const bool is_specific = os::contains(error.text, "not supported on .target");
  if (is_specific) candidates = {{90, arch::Features::specific}, {100, arch::Features::specific}};
  std::erase_if(candidates,
                [&](Architecture each) { return each <= oldest || !toolkit.supports(each); });
  const auto fixes = [&](Architecture each) {
    return is_fixed_by_flag(
        fmt::format("-gencode=arch={},code={}", each.virtual_name(), each.real_name()),
        chooses_architecture, compile, error);
  };
  // The newest is tried first, so that an ordinary mistake in the code costs only one compile.
  if (candidates.empty() || (!is_specific && !fixes(candidates.back()))) return std::nullopt;
  const auto found = std::ranges::find_if(candidates, fixes);
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

// The edit is skipped for toolkits that have removed the architecture, whose default is newer.
Edits set_architecture(const Project& project, const Target& target, Architecture needed) {
  Edits edits = target.by_findcuda()
                    ? add_cuda_flag(target, "-arch=" + needed.real_name())
                    : set_default_property(project, target, architectures_property, needed.text());
  const nvcc::Release* last = nvcc::last_release_for(needed);
  if (!last || last == &nvcc::releases().back()) return edits;
  return if_toolkit_below(project, target.declaration(), release_after(last->version),
                          std::move(edits));
}

Diagnosis diagnose_compile(const Context& context, const Compile& compile, Architecture needed) {
  const Project& project = context.project;
  const Architectures named = nvcc::CommandLine(compile.arguments).architectures();
  Diagnosis diagnosis{{
      .message = fmt::format("`{}` needs {}, but is compiled for {}",
                             compile.source.filename().string(), needed.real_name(),
                             named.empty() ? "nvcc's default" : named.front().real_name()),
      .help = fmt::format("build for {} and later, or guard the code with __CUDA_ARCH__",
                          needed.real_name()),
  }};
  const Substitution substitute = [&](Architecture each) -> std::optional<Architecture> {
    if (each >= needed) return each;
    return each == named.back() ? std::optional(needed) : std::nullopt;
  };
  std::vector<Edits> parts;
  for (const Architecture each : named) {
    if (each >= needed) break;
    for (const OriginChain& origin :
         architecture_origins(project, architecture_words(project, compile), each)) {
      if (parts.empty()) diagnosis.point_at(origin);
      diagnosis.relate(origin, fmt::format("{} is too old as well", each.real_name()));
      parts.push_back(substitute_architectures(origin.front(), substitute));
    }
  }
  if (compile.target) {
    if (parts.empty()) {
      diagnosis.place = place_of(*compile.target);
      parts = {set_architecture(project, *compile.target, needed)};
    }
    diagnosis.relate(*compile.target);
  }
  const std::optional<Architecture> gpu = target_gpu(context);
  if (gpu && gpu->number < needed.number) {
    diagnosis.help = fmt::format("your {} GPU lacks the feature: guard the code with __CUDA_ARCH__",
                                 gpu->real_name());
  } else {
    diagnosis.add_fix(fmt::format("build for {} and later", needed.real_name()), parts);
  }
  return diagnosis;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  // Recompiling is slow, so it is done once for all the files that fail with the same message.
  constexpr std::size_t most_recompiles = 4;
  std::map<std::string, std::optional<Architecture>> needed_by_error;
  for (const Compile& compile : project.compiles()) {
    const Messages& errors = context.errors_of(compile);
    if (errors.empty() || !compile.is_cuda() || !hints_at_architecture(*errors[0]) ||
        context.explained.contains(errors[0])) {
      continue;
    }
    const auto [known, is_new] = needed_by_error.try_emplace(errors[0]->text);
    if (is_new && needed_by_error.size() <= most_recompiles) {
      const std::optional<nvcc::Toolkit> toolkit = toolkit_of(project);
      if (!toolkit || toolkit->architectures.empty()) break;
      known->second = oldest_working_architecture(compile, *errors[0], *toolkit);
    }
    if (!known->second) continue;
    Diagnosis& diagnosis = found.emplace_back(diagnose_compile(context, compile, *known->second));
    diagnosis.explains = errors;
    const Place place = place_of(project, *errors[0]);
    diagnosis.relate(place.file.empty() ? Place{compile.source} : place, errors[0]->text);
  }
  return found;
}

Likelihood recognise(const Message& message) {
  if (is_unsupported_instruction(message)) return Likelihood::certain;
  return likely_if(os::contains(message.text, "overloaded function \"atomic"));
}

}  // namespace

extern constexpr Rule rule{
    .name = "architecture-too-old-for-source",
    .summary = "Device code uses a feature that one of its architectures lacks",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::architecture_too_old_for_source
