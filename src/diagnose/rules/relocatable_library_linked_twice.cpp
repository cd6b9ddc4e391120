#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "diagnose/linkage.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::relocatable_library_linked_twice {
namespace {

constexpr std::string_view explanation = R"(
The program and the shared library each do a device link of the static library, and each defines
the same registration symbols. At load time the program's take the place of the library's, so that
the library's kernels are registered with the wrong CUDA runtime. It all links, and then a launch
fails with `cudaErrorInvalidResourceHandle`.

## Cure

If the program does not use the static library itself, link it `PRIVATE` to the shared library.
Otherwise hide the static library and the device link inside the shared library. Each side then has a
copy of its own of the static library, with its variables.

```cmake
target_link_options(plugin PRIVATE $<DEVICE_LINK:-Xcompiler=-fvisibility=hidden>
  $<HOST_LINK:LINKER:--exclude-libs=libcudadevrt.a:$<TARGET_FILE_NAME:kernels>>)
```
)";

using project::Target;

bool binds_to_itself(const Target& library) {
  return std::ranges::any_of(library.link->arguments, [](const std::string& argument) {
    return os::contains(argument, "-Bsymbolic") || os::contains(argument, "--exclude-libs") ||
           os::contains(argument, "--version-script");
  });
}

// Once both are built, their symbols tell whether the program really takes the library's place.
bool collide(const Context& context, const Target& program, const Target& library) {
  if (!program.made) return true;
  std::set<std::string_view> exported;
  for (const binary::HostSymbol& symbol : context.binaries.host_symbols(*library.link)) {
    if (symbol.defined && symbol.exported && is_registration_symbol(symbol.name))
      exported.insert(symbol.name);
  }
  return std::ranges::any_of(
      context.binaries.host_symbols(*program.link), [&](const binary::HostSymbol& symbol) {
        return symbol.defined && symbol.exported && exported.contains(symbol.name);
      });
}

Targets common_parts(const Target& program, const Target& library) {
  const Targets inside = parts_of(library);
  const auto relocatable = [](const project::Compile* compile) { return is_relocatable(*compile); };
  Targets common = parts_of(program);
  std::erase_if(common, [&](const Target* part) {
    return !os::has(inside, part) || std::ranges::none_of(part->compiles, relocatable);
  });
  return common;
}

// Hides the device link's object and the archives that it takes in. -Bsymbolic would do, but would
// also give the library copies of its own of every inline variable and function-local static.
std::string cure(std::string_view library, const Targets& common) {
  std::string archives = "libcudadevrt.a";
  for (const Target* part : common) archives += fmt::format(":$<TARGET_FILE_NAME:{}>", part->name);
  return fmt::format(
      "target_link_options({} PRIVATE $<DEVICE_LINK:-Xcompiler=-fvisibility=hidden> "
      "$<HOST_LINK:LINKER:--exclude-libs={}>)",
      library, archives);
}

bool is_archive(const Target* part) { return part->type == project::TargetType::static_library; }

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  std::vector<Diagnosis> found;
  for (const Target* program : project.targets()) {
    if (!program->link || !program->device_link) continue;
    for (const Target* library : program->inputs) {
      if (!library->link || !library->device_link || binds_to_itself(*library)) continue;
      const Targets parts = common_parts(*program, *library);
      if (parts.empty() || !collide(context, *program, *library)) continue;

      const Target* common = parts.front();
      Diagnosis diagnosis{{.place = place_of(*library), .help = cure(library->name, parts)}};
      diagnosis.message = fmt::format(
          "the relocatable code of `{}` is in both `{}` and `{}`, so launches will fail",
          common->name, library->name, program->name);
      relate_link(diagnosis, project, *library, *common);
      relate_link(diagnosis, project, *program, *common);
      relate_link(diagnosis, project, *program, *library);
      if (std::ranges::all_of(parts, is_archive)) {
        offer(diagnosis, fmt::format("keep the device code of `{}` to itself", library->name),
              {after(library->declaration(), cure(written_name(*library), parts))});
      } else {
        diagnosis.help =
            "put the relocatable code in a static library, whose symbols a link can hide";
      }
      found.push_back(std::move(diagnosis));
    }
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  return message.subject == "cudaErrorInvalidResourceHandle" ? Likelihood::likely
                                                             : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "relocatable-library-linked-twice",
      .summary = "A relocatable library is in both a program and its shared library",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::relocatable_library_linked_twice
