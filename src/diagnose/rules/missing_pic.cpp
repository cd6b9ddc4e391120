#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose::rules::missing_pic {
namespace {

constexpr std::string_view explanation = R"(
Every object of a shared library must be compiled with `-fPIC`. CMake does that for the library's
own sources, but not for the static and object libraries that it links. `-fPIC` in `CMAKE_CXX_FLAGS`
does not reach CUDA files, and FindCUDA reads no target property.

## How to fix

```cmake
set_target_properties(kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
```

With FindCUDA, add `-Xcompiler=-fPIC` to `CUDA_NVCC_FLAGS` before the call that compiles the files.
)";

bool lacks_pic(const Compile* compile) {
  bool has_it = false;
  for (const std::string& flag : host_flags_of(*compile)) {
    if (os::is_one_of(os::lower_case(flag), {"-fpic", "-fpie", "-fno-pic", "-fno-pie"})) {
      has_it = os::lower_case(flag) == "-fpic";
    }
  }
  return !has_it;
}

Edits add_to_custom_command(const Step& step) {
  const Call& call = *step.custom;
  const listfile::Argument* output = own_command(call) ? call.written()->find("-o") : nullptr;
  if (!output) return insert_before(&call, "list(APPEND CUDA_NVCC_FLAGS -Xcompiler=-fPIC)");
  return {listfile::insert_before(call.script->syntax(), *output, {"-Xcompiler=-fPIC"})};
}

std::vector<Edits> make_position_independent(const Project& project, const Target& library) {
  std::vector<Edits> parts;
  for (const Target* part : parts_of(library)) {
    for (const Compile* compile : part->compiles) {
      if (!lacks_pic(compile)) continue;
      parts.push_back(compile->custom ? add_to_custom_command(*compile)
                                      : turn_on(project, *part, pic_property));
    }
    const std::optional<Step>& link = part->device_link;
    if (link && link->custom &&
        !os::has(nvcc::CommandLine(link->arguments).host_flags(), "-fPIC")) {
      parts.push_back(add_to_custom_command(*link));
    }
  }
  return parts;
}

const Target* part_named_by(const Project& project, const Message& message, const Target& library) {
  if (const Compile* object = object_of(project, message)) return object->target;
  return first_where(parts_of(library), [&](const Target* part) {
    return part->device_link &&
           os::contains(message.file, part->device_link->output.filename().string());
  });
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  for (const auto* message : linker_errors(context, Tool::host_linker, Problem::needs_pic)) {
    const Target& library = *project.target_of(*message);
    const Target* part = part_named_by(project, *message, library);
    Diagnosis diagnosis{{.place = place_of(part ? *part : library)}, {message}};
    diagnosis.message =
        fmt::format("{} goes into `{}`, but is not position independent",
                    part && part != &library ? "`" + part->name + "`"
                                             : fs::path(message->file).filename().string(),
                    library.name);
    if (!part) {
      diagnosis.help = "rebuild it with -fPIC, or link its shared version";
      found.push_back(std::move(diagnosis));
      continue;
    }
    const bool by_findcuda = std::ranges::any_of(part->compiles, &Compile::by_findcuda);
    diagnosis.help =
        by_findcuda
            ? "add -Xcompiler=-fPIC to CUDA_NVCC_FLAGS before its files are compiled"
            : fmt::format("set_target_properties({} PROPERTIES {} ON)", part->name, pic_property);
    for (const IneffectiveSetting& ineffective :
         ineffective_settings(project, *part, pic_property)) {
      diagnosis.relate(place_of(ineffective.name), ineffective.reason);
    }
    for (const auto& origin : origins_of(project, project.flag_words(*part, "CXX"), "-fPIC")) {
      diagnosis.relate(origin, "this reaches C++ files only");
    }
    for (const Compile* compile : part->compiles) {
      if (lacks_pic(compile)) diagnosis.relate(compile->custom, "compiled here");
    }
    diagnosis.relate(*part);
    relate_link(diagnosis, project, library, *part);
    diagnosis.relate(library);
    diagnosis.add_fix(
        fmt::format("make all that goes into `{}` position independent", library.name),
        make_position_independent(project, library));
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const Message& message) {
  return certain_if(message.problem == Problem::needs_pic);
}

}  // namespace

extern constexpr Rule rule{
    .name = "missing-pic",
    .summary = "Code that goes into a shared library is not position independent",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
    .absorbs = ineffective_setting_rules,
};

}  // namespace cuweld::diagnose::rules::missing_pic
