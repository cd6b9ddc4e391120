#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>

#include "diagnose/edits/architectures.h"
#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/architectures.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"
#include "listfile/condition.h"
#include "nvcc/command_line.h"
#include "nvcc/releases.h"
#include "nvcc/toolkit.h"

namespace cuweld::diagnose::rules::architectures_do_not_cover_gpu {
namespace {

constexpr std::string_view explanation = R"(
Machine code runs only on its own architecture and on later ones of the same major version. PTX runs
on every later GPU, but `-real` and `code=sm_NN` leave it out. With neither, the build succeeds and
every launch fails with "no kernel image is available for execution on the device".

This is an error for the GPU that `--gpu` names, and a warning for this machine's own. It is a note
if the program also has code that does run on the GPU, and checks the compute capability at run
time.

## How to fix

Add the GPU's architecture, or keep the PTX of an older one by leaving off `-real`:

```cmake
set(CMAKE_CUDA_ARCHITECTURES 86-real 90)
```

`cuweld inspect --gpu sm_90 FILE` tells whether a binary runs on a GPU.
)";

bool cannot_run_on(const Compile& compile, Architecture gpu) {
  if (!compile.is_cuda() || compile.output.extension() != ".o") return false;
  const std::vector<nvcc::Output> outputs = nvcc::CommandLine(compile.arguments).outputs();
  return !runs_on(outputs, gpu) && !output_runs_on(compile, gpu).value_or(outputs.empty());
}

// If nvcc rejects the command line, its architectures may not be those that the project meant.
bool has_invalid_command(const Compile& compile, const Context& context) {
  return failed_on_arguments(context, compile) ||
         std::ranges::any_of(flags_of(compile.arguments),
                             [](const Flag& flag) { return flag.option.starts_with("arch="); });
}

bool queries_compute_capability(const SourceText* text) {
  return !text->find("cudaDevAttrComputeCapabilityMajor").empty() ||
         (!text->find("cudaGetDeviceProperties").empty() && !text->find("major").empty());
}

// Kernels for one kind of GPU are often built separately, and chosen at run time over general ones.
bool may_be_skipped_at_run_time(const Context& context, const Compile& compile, Architecture gpu) {
  const Architectures named = nvcc::CommandLine(compile.arguments).architectures();
  if (named.empty() || (named.back() < gpu && named.back().features == arch::Features::baseline)) {
    return false;
  }
  const Targets binaries = binaries_containing(context.project, *compile.target);
  return !binaries.empty() && std::ranges::all_of(binaries, [&](const Target* binary) {
    const Compiles all = compiles_in(*binary);
    return std::ranges::any_of(
               all, [&](auto* each) { return each->is_cuda() && !cannot_run_on(*each, gpu); }) &&
           std::ranges::any_of(all, [&](auto* each) {
             return std::ranges::any_of(context.sources.read_by(*each), queries_compute_capability);
           });
  });
}

// A toolkit that lacks the architecture must not be asked for it.
Edits if_toolkit_supports(const Project& project, const Call* user, Architecture gpu, Edits edits) {
  if (!user) return {};
  const VersionTest version(project, *user);
  const nvcc::Release* first = nvcc::first_release_for(gpu);
  const nvcc::Release* last = nvcc::last_release_for(gpu);
  std::vector<std::string> tests;
  if (first != &nvcc::releases().front()) {
    tests.push_back(
        version.at_least(first ? first->version : release_after(nvcc::releases().back().version)));
  }
  if (last && last != &nvcc::releases().back())
    tests.push_back(version.below(release_after(last->version)));
  if (tests.empty()) return edits;
  return version.is_known ? only_if(project, listfile::conjunction_of(tests), std::move(edits))
                          : Edits{};
}

void add_fixes(const Project& project, Diagnosis& diagnosis, const Compile& compile,
               const OriginChain& origin, Architecture gpu) {
  diagnosis.help = fmt::format("add {} to the architectures", gpu.text());
  if (origin.empty()) return;
  const std::string summary = fmt::format("also build for {}", gpu.real_name());
  diagnosis.add_fix(summary, {if_toolkit_supports(project, origin.front().call, gpu,
                                                  add_architecture(origin.front(), gpu))});
  const Value* list = compile.target->property(architectures_property);
  if (compile.custom || !list || !list->is_true()) {
    const std::string flag = gencode_flag(gpu);
    diagnosis.add_fix(summary, {if_toolkit_supports(project, compile.target->declaration(), gpu,
                                                    add_cuda_flag(*compile.target, flag))});
    return;
  }
  const Call* setter = later_setter(*compile.target, architectures_property);
  const Call* last = setter ? setter : compile.target->declaration();
  const std::string code =
      fmt::format("set_property(TARGET {} APPEND PROPERTY {} {})",
                  setter ? listfile::literal(compile.target->name) : written_name(*compile.target),
                  architectures_property, gpu.text());
  diagnosis.add_fix(summary, {if_toolkit_supports(project, last, gpu, insert_after(last, code))});
}

Diagnosis diagnose_compile(const Context& context, const Compile& compile,
                           const nvcc::Toolkit& toolkit, Architecture gpu) {
  const Project& project = context.project;
  const nvcc::CommandLine arguments(compile.arguments);
  Diagnosis diagnosis{{
      .severity = context.options.gpu ? Severity::error : Severity::warning,
      .message = fmt::format("`{}` is built for {}, and will not run on {}", compile.target->name,
                             describe(arguments.outputs()), gpu.real_name()),
  }};
  const Words words = architecture_words(project, compile);
  OriginChains origins;
  for (const Architecture each : arguments.architectures()) {
    append(origins, architecture_origins(project, words, each));
  }
  // The diagnosis points at the newest architecture, after which the new one belongs.
  if (!origins.empty()) diagnosis.point_at(origins.back());
  for (const OriginChain& origin : origins)
    diagnosis.relate(origin, "this does not cover it either");
  diagnosis.relate(*compile.target);
  if (may_be_skipped_at_run_time(context, compile, gpu)) {
    diagnosis.severity = Severity::note;
    diagnosis.help = "no harm is done if the program launches these kernels on other GPUs only";
  } else if (toolkit.supports(gpu)) {
    add_fixes(project, diagnosis, compile, origins.empty() ? OriginChain{} : origins.back(), gpu);
  } else {
    diagnosis.help = toolkit_advice(toolkit, gpu);
  }
  return diagnosis;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  const std::optional<Architecture> gpu = target_gpu(context);
  if (!gpu) return {};
  // If a source is compiled once for each architecture, the program chooses one at run time.
  std::set<fs::path> covered;
  Compiles missing;
  for (const Compile& compile : project.compiles()) {
    if (!cannot_run_on(compile, *gpu)) {
      if (compile.is_cuda()) covered.insert(compile.source);
    } else if (compile.target) {
      missing.push_back(&compile);
    }
  }
  const std::optional<nvcc::Toolkit> toolkit = missing.empty() ? std::nullopt : toolkit_of(project);
  if (!toolkit) return {};
  Diagnoses found;
  for (const Compile* compile : missing) {
    if (has_invalid_command(*compile, context)) continue;
    const auto is_known = [&](Architecture each) { return toolkit->supports(each); };
    if (!covered.contains(compile->source) &&
        std::ranges::all_of(nvcc::CommandLine(compile->arguments).architectures(), is_known)) {
      found.push_back(diagnose_compile(context, *compile, *toolkit, *gpu));
    }
  }
  return found;
}

Likelihood recognise(const Message& message) {
  if (message.subject == "cudaErrorNoKernelImageForDevice") return Likelihood::certain;
  return likely_if(os::is_one_of(
      message.subject, {"cudaErrorInvalidDeviceFunction", "cudaErrorUnsupportedPtxVersion",
                        "cudaErrorSymbolNotFound"}));
}

}  // namespace

extern constexpr Rule rule{
    .name = "architectures-do-not-cover-gpu",
    .summary = "None of the code that is built runs on the GPU",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::architectures_do_not_cover_gpu
