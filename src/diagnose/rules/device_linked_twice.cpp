#include <fmt/format.h>

#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::device_linked_twice {
namespace {

constexpr std::string_view explanation = R"(
A static library with `CUDA_RESOLVE_DEVICE_SYMBOLS ON` is device-linked together with the separable
libraries that it links. If one of those reaches a program by a second path too, two device links
define its `__cudaRegisterLinkedBinary` symbol, and the host link fails.

## How to fix

Remove `CUDA_RESOLVE_DEVICE_SYMBOLS` from the static libraries, and let the program or shared
library do the one device link.
)";

bool is_duplicate_registration(const Message& message) {
  return message.problem == Problem::duplicate_symbol && is_registration_symbol(message.subject);
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  for (const auto* message : linker_errors(context, Tool::host_linker, Problem::duplicate_symbol)) {
    const Target& binary = *project.target_of(*message);
    // If two objects define the symbol, the cause is a source file that is compiled twice.
    if (!is_duplicate_registration(*message) ||
        context.symbols.host_definitions(message->subject).size() > 1)
      continue;
    Diagnosis diagnosis{{}, {message}};
    std::vector<Edits> parts;
    for (const Target* library : parts_of(binary)) {
      if (library == &binary || !library->device_link) continue;
      const OriginChain origin = origin_of(project, *library, resolve_property);
      if (parts.empty()) {
        diagnosis.point_at(origin);
        diagnosis.message = fmt::format(
            "`{}` has a device link of its own, and `{}` gets the same code from another",
            library->name, binary.name);
        diagnosis.help = fmt::format("remove {} from `{}`, and leave the device link to `{}`",
                                     resolve_property, library->name, binary.name);
      }
      diagnosis.relate(origin, fmt::format("`{}` has one too", library->name));
      diagnosis.relate(*library);
      parts.push_back(library->by_findcuda() ? Edits{}
                                             : turn_off(project, *library, resolve_property));
    }
    if (parts.empty()) continue;
    diagnosis.relate(binary);
    diagnosis.add_fix(fmt::format("leave the device link to `{}`", binary.name), parts);
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const Message& message) {
  return certain_if(is_duplicate_registration(message));
}

}  // namespace

extern constexpr Rule rule{
    .name = "device-linked-twice",
    .summary = "The same relocatable code goes through two device links of one binary",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::device_linked_twice
