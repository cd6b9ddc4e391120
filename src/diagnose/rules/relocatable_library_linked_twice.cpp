#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "diagnose/edits/calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::relocatable_library_linked_twice {
namespace {

constexpr std::string_view explanation = R"(
The program and the shared library each do a device link of the static library, and each defines the
same registration symbols. At load time the program's symbols override the library's, so that the
library's kernels are registered with the wrong CUDA runtime. It all links, and then a launch fails
with `cudaErrorInvalidResourceHandle`.

## How to fix

If the program does not use the static library itself, link it `PRIVATE` to the shared library.
Otherwise hide the static library and the device link inside the shared library. Each side then has
a copy of its own of the static library, with its variables.

```cmake
target_link_options(plugin PRIVATE $<DEVICE_LINK:-Xcompiler=-fvisibility=hidden>
  $<HOST_LINK:LINKER:--exclude-libs=libcudadevrt.a:$<TARGET_FILE_NAME:kernels>>)
```
)";

bool hides_its_symbols(const Target& library) {
  return any_contains(library.link->arguments,
                      {"-Bsymbolic", "--exclude-libs", "--version-script"});
}

// If both were built, their symbols show whether the program's really override the library's.
bool collide(const Context& context, const Target& program, const Target& library) {
  if (!program.made) return true;
  std::set<std::string_view> exported;
  for (const binary::HostSymbol& symbol : context.symbols.host_symbols(*library.link)) {
    if (symbol.defined && symbol.exported && is_registration_symbol(symbol.name))
      exported.insert(symbol.name);
  }
  return std::ranges::any_of(
      context.symbols.host_symbols(*program.link), [&](const binary::HostSymbol& symbol) {
        return symbol.defined && symbol.exported && exported.contains(symbol.name);
      });
}

Targets common_parts(const Target& program, const Target& library) {
  const Targets inside = parts_of(library);
  const auto relocatable = [](const Compile* compile) { return is_relocatable(*compile); };
  return filter(parts_of(program), [&](const Target* part) {
    return os::has(inside, part) && std::ranges::any_of(part->compiles, relocatable);
  });
}

// Hides the symbols of the device link and of its archives. -Bsymbolic would work too, but would
// give the library its own copy of every inline variable and function-local static.
std::string hiding_command(std::string_view library, const Targets& common) {
  std::string archives = "libcudadevrt.a";
  for (const Target* part : common) archives += fmt::format(":$<TARGET_FILE_NAME:{}>", part->name);
  return fmt::format(
      "target_link_options({} PRIVATE $<DEVICE_LINK:-Xcompiler=-fvisibility=hidden> "
      "$<HOST_LINK:LINKER:--exclude-libs={}>)",
      library, archives);
}

bool is_archive(const Target* part) { return part->type == TargetType::static_library; }

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  for (const Target* program : project.targets()) {
    if (!program->link || !program->device_link) continue;
    for (const Target* library : program->inputs) {
      if (!library->link || !library->device_link || hides_its_symbols(*library)) continue;
      const Targets parts = common_parts(*program, *library);
      if (parts.empty() || !collide(context, *program, *library)) continue;

      const Target* common = parts.front();
      Diagnosis diagnosis{
          {.place = place_of(*library), .help = hiding_command(library->name, parts)}};
      diagnosis.message = fmt::format(
          "the relocatable code of `{}` is in both `{}` and `{}`, so launches will fail",
          common->name, library->name, program->name);
      relate_link(diagnosis, project, *library, *common);
      relate_link(diagnosis, project, *program, *common);
      relate_link(diagnosis, project, *program, *library);
      if (std::ranges::all_of(parts, is_archive)) {
        diagnosis.add_fix(
            fmt::format("hide the device code inside `{}`", library->name),
            {insert_after(library->declaration(), hiding_command(written_name(*library), parts))});
      } else {
        diagnosis.help =
            "put the relocatable code in a static library, whose symbols a link can hide";
      }
      found.push_back(std::move(diagnosis));
    }
  }
  return found;
}

Likelihood recognise(const Message& message) {
  return likely_if(message.subject == "cudaErrorInvalidResourceHandle");
}

}  // namespace

extern constexpr Rule rule{
    .name = "relocatable-library-linked-twice",
    .summary = "A relocatable library is in both a program and its shared library",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::relocatable_library_linked_twice
