#include <fmt/format.h>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/flags.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::host_lto_on_cuda_objects {
namespace {

constexpr std::string_view explanation = R"(
nvcc embeds each file's GPU code in its host code under the same assembler name, `fatbinData`. GCC's
link-time optimisation merges the host code of several files, and the names collide.

This is not device link-time optimisation (`-dlto`), which is safe.

## How to fix

Give the flag to C++ files only:

```cmake
target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-flto>)
```

If it comes from a package, add `$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-lto>` after it.
)";

bool is_collision(const Message& message) {
  return message.is_error && os::contains(message.text, "already defined") &&
         contains_one_of(message.text, {"fatbinData", "__nv_module_id", "hostRef"});
}

// The -flto flag that is in effect for a CUDA compile, as it is written. Empty if there is none.
std::string lto_flag(const Compile& compile) {
  std::string found;
  for (const std::string& flag :
       compile.is_cuda() ? host_flags_of(compile) : std::vector<std::string>{}) {
    if (flag == "-flto" || flag.starts_with("-flto=")) found = flag;
    if (flag == "-fno-lto") found.clear();
  }
  return found;
}

// A flag that was meant for every language is kept for the others.
Edits exclude_cuda(const Compile& compile, const OriginChain& origin, const std::string& flag) {
  const Mention& written = origin.front();
  const Call& user = *origin.back().call;
  const std::string_view text = written.argument ? std::string_view(written.argument->text) : "";
  if (compile.has(flag) && user.command.ends_with("_compile_options") && origin.size() == 1 &&
      !os::contains(text, "CUDA") && !os::contains(text, "-Xcompiler")) {
    return replace(written, fmt::format("$<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:{}>", flag));
  }
  const bool is_for_nvcc = os::contains(project::Variables::assigned_by(user), "CUDA") ||
                           os::contains(text, "-Xcompiler") || os::contains(text, "LANGUAGE:CUDA>");
  return is_for_nvcc ? remove_flag(written) : Edits{};
}

Diagnosis diagnose_compile(const Project& project, const Compile& compile) {
  const std::string flag = lto_flag(compile);
  const Target& target = *compile.target;
  Diagnosis diagnosis{{
      .message =
          fmt::format("`{}` reaches the CUDA files of `{}`, whose embedded GPU code then collides",
                      flag, target.name),
      .help = fmt::format("give it to C++ files only: $<$<COMPILE_LANGUAGE:CXX>:{}>", flag),
  }};
  std::vector<Edits> parts;
  const Words words = filter(project.flag_words(compile),
                             [](const Word& word) { return applies_to_language(word, "CUDA"); });
  for (const OriginChain& origin : origins_of(project, words, flag)) {
    if (parts.empty()) diagnosis.point_at(origin);
    diagnosis.relate(origin, "it is given here too");
    parts.push_back(exclude_cuda(compile, origin, flag));
  }
  diagnosis.relate(target);
  const std::string summary = fmt::format("stop giving `{}` to CUDA files", flag);
  diagnosis.add_fix(summary, parts);
  diagnosis.add_fix(summary, {add_cuda_flag(target, "-Xcompiler=-fno-lto")});
  // A source file's own options come after all others.
  const std::string file = relative_path(target, compile.source);
  diagnosis.add_fix(
      summary,
      {insert_after(
          target.declaration(),
          fmt::format("set_property(SOURCE {} APPEND PROPERTY COMPILE_OPTIONS -Xcompiler=-fno-lto)",
                      listfile::literal(file)))});
  return diagnosis;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  if (project.tools().cxx_compiler_id == "Clang") return found;
  for (const Target* binary : project.targets()) {
    if (!binary->is_linked() || binary->made) continue;
    const Compiles compiles =
        filter(compiles_in(*binary), [](const Compile* each) { return !lto_flag(*each).empty(); });
    const Messages collisions = context.messages([&](const Message& message) {
      return is_collision(message) && project.target_of(message) == binary;
    });
    if (collisions.empty() && compiles.size() < 2) continue;
    for (const Compile* compile : compiles) {
      found.push_back(diagnose_compile(project, *compile));
      found.back().explains = collisions;
    }
  }
  return found;
}

Likelihood recognise(const Message& message) { return certain_if(is_collision(message)); }

}  // namespace

extern constexpr Rule rule{
    .name = "host-lto-on-cuda-objects",
    .summary = "The host compiler's -flto is applied to CUDA files",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::host_lto_on_cuda_objects
