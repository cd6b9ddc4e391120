#include "diagnose/architectures.h"

#include <fmt/format.h>

#include <algorithm>

#include "arch/compatibility.h"
#include "binary/reach.h"
#include "diagnose/calls.h"
#include "diagnose/flags.h"
#include "nvcc/driver.h"
#include "nvcc/releases.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/text.h"

namespace cuweld::diagnose {
namespace {

using project::Word;

void add_words(std::vector<Word>& words, const project::Value* value) {
  if (value) words.insert(words.end(), value->words.begin(), value->words.end());
}

bool names_architecture(const Word& word) {
  return os::contains(word.text, "sm_") || os::contains(word.text, "compute_") ||
         os::contains(word.text, "lto_") || os::contains(word.text, "native");
}

}  // namespace

std::optional<arch::Architecture> wanted_gpu(const Context& context) {
  if (context.options.gpu) return arch::Architecture{*context.options.gpu};
  static const std::optional<nvcc::Driver> driver = nvcc::query_driver();
  if (!driver || driver->gpus.empty()) return std::nullopt;
  return driver->gpus.front().architecture;
}

std::optional<nvcc::Toolkit> toolkit_of(const project::Project& project) {
  if (project.tools().cuda_compiler_id != "NVIDIA") return std::nullopt;
  try {
    return nvcc::query_toolkit(project.tools().cuda_compiler);
  } catch (const os::Error&) {
    return std::nullopt;
  }
}

std::string advise_toolkit(const nvcc::Toolkit& toolkit, arch::Architecture gpu) {
  const nvcc::Release* last = nvcc::last_release_for(gpu);
  const bool is_older =
      last ? last->version < toolkit.version : gpu < toolkit.architectures.front();
  const nvcc::Release* release = is_older ? last : nvcc::first_release_for(gpu);
  const std::string which = !release   ? (is_older ? "an older toolkit" : "a newer toolkit")
                            : is_older ? "CUDA " + release->version.text() + " or older"
                                       : "CUDA " + release->version.text() + " or newer";
  return fmt::format("CUDA {} cannot build for your {} GPU: keep the architecture, and use {}",
                     toolkit.version.text(), gpu.real_name(), which);
}

std::vector<Word> architecture_words(const project::Project& project,
                                     const project::Compile& compile) {
  std::vector<Word> words;
  if (compile.target && !compile.custom)
    add_words(words, compile.target->property(architectures_property));
  for (Word& word : project.flag_words(compile)) {
    if (names_architecture(word) && reaches(word, "CUDA")) words.push_back(std::move(word));
  }
  return words;
}

std::vector<Word> architecture_words(const project::Project& project) {
  std::vector<Word> words;
  for (const project::Directory& directory : project.trace().directories()) {
    const auto list = project.variables().at_end_of(directory, architectures_variable);
    add_words(words, list ? &*list : nullptr);
    for (const Word& word : project.variables()
                                .at_end_of(directory, "CMAKE_CUDA_FLAGS")
                                .value_or(project::Value{})
                                .words) {
      if (names_architecture(word)) words.push_back(word);
    }
  }
  for (const project::Target* target : project.targets())
    add_words(words, target->property(architectures_property));
  return words;
}

std::vector<project::Trail> architecture_trails(const project::Project& project,
                                                const std::vector<Word>& words,
                                                arch::Architecture architecture) {
  std::vector<project::Trail> trails =
      project::origins(project.variables(), words, architecture.text());
  // CMake's default seems to come from the line that enabled CUDA.
  const auto defaults = std::erase_if(trails, [](const project::Trail& trail) {
    return os::is_one_of(trail.front().call->command, {"project", "enable_language"});
  });
  for (const project::Call* call : own_assignments(project, "ENV{CUDAARCHS}")) {
    if (defaults == 0) break;
    std::ranges::move(
        project::origins(project.variables(), assigned_words(*call), architecture.text()),
        std::back_inserter(trails));
  }
  return trails;
}

bool is_cmakes_default(const project::Project& project, const project::Value& value) {
  if (os::environment("CUDAARCHS") || !own_assignments(project, "ENV{CUDAARCHS}").empty())
    return false;
  if (value.set_by) return value.set_by->script->path().stem().string().ends_with("CUDACompiler");
  const auto entry = project.cache().find(architectures_variable);
  return entry != project.cache().end() && entry->second.help == "CUDA architectures" &&
         entry->second.value == value.text;
}

Edits copy_architectures(const project::Target& library, const project::Target& target) {
  const project::Call* last = nullptr;
  for (const project::Target* each : {&library, &target}) {
    const project::Value* list = each->property(architectures_property);
    for (const project::Call* call : {each->created_by, list ? list->set_by : nullptr}) {
      if (call && (!last || call->index > last->index)) last = call;
    }
  }
  // Out of a function, or of a subdirectory, that may serve other targets too.
  while (last->caller &&
         (last->caller->definition || !last->directory->contains(target.directory()))) {
    last = last->caller;
  }
  return after(last, fmt::format("get_target_property(library_architectures {1} {0})\n"
                                 "set_property(TARGET {2} PROPERTY {0} ${{library_architectures}})",
                                 architectures_property, listfile::literal(library.name),
                                 listfile::literal(target.name)));
}

bool runs_on(const std::vector<nvcc::Output>& outputs, arch::Architecture gpu) {
  return std::ranges::any_of(outputs, [&](const nvcc::Output& output) {
    return output.kind == nvcc::Output::Kind::sass ? arch::sass_runs_on(output.architecture, gpu)
                                                   : arch::ptx_runs_on(output.architecture, gpu);
  });
}

std::string describe(const std::vector<nvcc::Output>& outputs) {
  std::vector<std::string> names;
  for (const nvcc::Output& output : outputs) {
    if (output.kind != outputs.front().kind) break;
    names.push_back(output.kind == nvcc::Output::Kind::sass ? output.architecture.real_name()
                                                            : output.architecture.virtual_name());
  }
  if (names.size() < 2) return names.empty() ? "nvcc's default architecture" : names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::optional<bool> is_shown_to_run(const project::Step& step, arch::Architecture gpu) {
  if (!step.made) return std::nullopt;
  try {
    return binary::runs_on(binary::Binary(step.output), {gpu}).runs != binary::Runs::no;
  } catch (const os::Error&) {
    return std::nullopt;
  }
}

}  // namespace cuweld::diagnose
