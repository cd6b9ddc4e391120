#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "diagnose/architecture_edits.h"
#include "diagnose/architectures.h"
#include "diagnose/failures.h"
#include "diagnose/flags.h"
#include "diagnose/linkage.h"
#include "diagnose/linking.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "diagnose/versions.h"
#include "listfile/condition.h"
#include "nvcc/releases.h"

namespace cuweld::diagnose::rules::architectures_do_not_cover_gpu {
namespace {

constexpr std::string_view explanation = R"(
Machine code runs only on its own architecture and on later ones of the same major version. PTX runs
on every later GPU, but `-real` and `code=sm_NN` leave it out. With neither, the build succeeds and
every launch fails with "no kernel image is available for execution on the device".

This is an error for the GPU that `--gpu` names, and a warning for this machine's own. It is a note
for a part of a program that has other code for the GPU, and asks which GPU it runs on.

## Cure

Add the GPU's architecture, or keep the PTX of an older one by leaving off `-real`:

```cmake
set(CMAKE_CUDA_ARCHITECTURES 86-real 90)
```

`cuweld inspect --gpu sm_90 FILE` tells whether a binary runs on a GPU.
)";

using project::Compile;

bool misses(const Compile& compile, arch::Architecture gpu) {
  if (!compile.is_cuda() || compile.output.extension() != ".o") return false;
  const std::vector<nvcc::Output> outputs = nvcc::Arguments(compile.arguments).outputs();
  return !runs_on(outputs, gpu) && !is_shown_to_run(compile, gpu).value_or(outputs.empty());
}

// A command that nvcc refuses does not tell what was asked for.
bool is_garbled(const Compile& compile, const Failures& failures) {
  return std::ranges::any_of(failures.of(compile),
                             [](auto* each) { return is_about_arguments(*each); }) ||
         std::ranges::any_of(flags_of(compile.arguments),
                             [](const Flag& flag) { return flag.option.starts_with("arch="); });
}

bool asks_for_capability(const project::SourceText* text) {
  return !text->find("cudaDevAttrComputeCapabilityMajor").empty() ||
         (!text->find("cudaGetDeviceProperties").empty() && !text->find("major").empty());
}

// Kernels for one kind of GPU are often built on their own, beside general ones.
bool may_be_passed_over(const Context& context, const Compile& compile, arch::Architecture gpu) {
  const std::vector<arch::Architecture> named = nvcc::Arguments(compile.arguments).architectures();
  if (named.empty() || (named.back() < gpu && named.back().features == arch::Features::baseline)) {
    return false;
  }
  const Targets binaries = binaries_with(context.project, *compile.target);
  return !binaries.empty() && std::ranges::all_of(binaries, [&](const project::Target* binary) {
    const Compiles all = compiles_in(*binary);
    return std::ranges::any_of(
               all, [&](auto* each) { return each->is_cuda() && !misses(*each, gpu); }) &&
           std::ranges::any_of(all, [&](auto* each) {
             return std::ranges::any_of(context.sources.read_by(*each), asks_for_capability);
           });
  });
}

// A toolkit that lacks the architecture must not be asked for it.
Edits for_toolkits_with(const project::Project& project, const project::Call* user,
                        arch::Architecture gpu, Edits edits) {
  if (!user) return {};
  const VersionTest version(project, *user);
  const nvcc::Release* first = nvcc::first_release_for(gpu);
  const nvcc::Release* last = nvcc::last_release_for(gpu);
  std::vector<std::string> tests;
  if (first != &nvcc::releases().front()) {
    tests.push_back(
        version.from(first ? first->version : release_after(nvcc::releases().back().version)));
  }
  if (last && last != &nvcc::releases().back())
    tests.push_back(version.below(release_after(last->version)));
  if (tests.empty()) return edits;
  return version.is_known ? only_if(project, listfile::conjunction_of(tests), std::move(edits))
                          : Edits{};
}

void prescribe(const project::Project& project, Diagnosis& diagnosis, const Compile& compile,
               const project::Trail& trail, arch::Architecture gpu) {
  diagnosis.help = fmt::format("add {} to the architectures", gpu.text());
  if (trail.empty()) return;
  const std::string summary = fmt::format("also build for {}", gpu.real_name());
  offer(
      diagnosis, summary,
      {for_toolkits_with(project, trail.front().call, gpu, add_architecture(trail.front(), gpu))});
  const project::Value* list = compile.target->property(architectures_property);
  if (compile.custom || !list || !list->is_true()) {
    const std::string flag = fmt::format("-gencode=arch=compute_{0},code=sm_{0}", gpu.text());
    offer(diagnosis, summary,
          {for_toolkits_with(project, compile.target->declaration(), gpu,
                             add_cuda_flag(*compile.target, flag))});
    return;
  }
  const project::Call* setter = list->set_by ? list->set_by->own_call() : nullptr;
  const bool is_later = setter && setter->index > compile.target->created_by->index;
  const project::Call* last = is_later ? setter : compile.target->declaration();
  const std::string code = fmt::format(
      "set_property(TARGET {} APPEND PROPERTY {} {})",
      is_later ? listfile::literal(compile.target->name) : written_name(*compile.target),
      architectures_property, gpu.text());
  offer(diagnosis, summary, {for_toolkits_with(project, last, gpu, after(last, code))});
}

Diagnosis diagnose_compile(const Context& context, const Compile& compile,
                           const nvcc::Toolkit& toolkit, arch::Architecture gpu) {
  const project::Project& project = context.project;
  const nvcc::Arguments arguments(compile.arguments);
  Diagnosis diagnosis{{
      .severity = context.options.gpu ? report::Severity::error : report::Severity::warning,
      .message = fmt::format("`{}` is built for {}, and will not run on {}", compile.target->name,
                             describe(arguments.outputs()), gpu.real_name()),
  }};
  const std::vector<project::Word> words = architecture_words(project, compile);
  std::vector<project::Trail> trails;
  for (const arch::Architecture each : arguments.architectures()) {
    std::ranges::move(architecture_trails(project, words, each), std::back_inserter(trails));
  }
  // The newest is the one after which another belongs.
  if (!trails.empty()) diagnosis.blame(trails.back());
  for (const project::Trail& trail : trails)
    diagnosis.relate(trail, "this does not cover it either");
  diagnosis.relate(*compile.target);
  if (may_be_passed_over(context, compile, gpu)) {
    diagnosis.severity = report::Severity::note;
    diagnosis.help = "no harm is done if the program launches these kernels on other GPUs only";
  } else if (toolkit.supports(gpu)) {
    prescribe(project, diagnosis, compile, trails.empty() ? project::Trail{} : trails.back(), gpu);
  } else {
    diagnosis.help = advise_toolkit(toolkit, gpu);
  }
  return diagnosis;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  const std::optional<arch::Architecture> gpu = wanted_gpu(context);
  if (!gpu) return {};
  // A source that is built once for each architecture is chosen from at run time.
  std::set<std::filesystem::path> served;
  std::vector<const Compile*> missing;
  for (const Compile& compile : project.compiles()) {
    if (!misses(compile, *gpu)) {
      if (compile.is_cuda()) served.insert(compile.source);
    } else if (compile.target) {
      missing.push_back(&compile);
    }
  }
  const std::optional<nvcc::Toolkit> toolkit = missing.empty() ? std::nullopt : toolkit_of(project);
  if (!toolkit) return {};
  const Failures failures(project);
  std::vector<Diagnosis> found;
  for (const Compile* compile : missing) {
    if (is_garbled(*compile, failures)) continue;
    const auto is_known = [&](arch::Architecture each) { return toolkit->supports(each); };
    if (!served.contains(compile->source) &&
        std::ranges::all_of(nvcc::Arguments(compile->arguments).architectures(), is_known)) {
      found.push_back(diagnose_compile(context, *compile, *toolkit, *gpu));
    }
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  if (message.subject == "cudaErrorNoKernelImageForDevice") return Likelihood::certain;
  const bool may_be = message.subject == "cudaErrorInvalidDeviceFunction" ||
                      message.subject == "cudaErrorUnsupportedPtxVersion" ||
                      message.subject == "cudaErrorSymbolNotFound";
  return may_be ? Likelihood::likely : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "architectures-do-not-cover-gpu",
      .summary = "None of the code that is built runs on the GPU",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::architectures_do_not_cover_gpu
