#include <fmt/format.h>

#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::device_link_too_early {
namespace {

constexpr std::string_view explanation = R"(
`CUDA_RESOLVE_DEVICE_SYMBOLS ON` gives a static library a device link of its own. That link must
find every device symbol that the library uses, and afterwards CMake leaves the library out of all
other device links. Device calls into and out of the library then both fail. FindCUDA links every
separable static library in this way.

## How to fix

Remove the property from the library, so that the program or shared library does one device link for
all. With FindCUDA, put the files that share device code into one target, or move to CMake's own
CUDA language.
)";

bool has_own_device_link(const Target& target) {
  return target.type == TargetType::static_library && target.device_link;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses found;
  for (const UndefinedSymbol& symbol : undefined_device_symbols(context)) {
    if (symbol.message->tool != Tool::nvlink || !symbol.definer ||
        !is_relocatable(*symbol.definer)) {
      continue;
    }
    const Target& owner = *symbol.definer->target;
    const Target& library = has_own_device_link(*symbol.target) ? *symbol.target : owner;
    if (!has_own_device_link(library) || !are_linked_together(project, *symbol.target, owner))
      continue;

    const OriginChain origin = origin_of(project, library, resolve_property);
    Diagnosis diagnosis =
        symbol.diagnosis(context, origin.empty() ? place_of(library) : place_of(origin.front()));
    diagnosis.message =
        fmt::format("`{}` is device-linked on its own, so `{}` cannot reach `{}` in `{}`",
                    library.name, symbol.target->name, symbol.name, owner.name);
    diagnosis.relate(origin, {});
    diagnosis.relate(library);
    if (library.by_findcuda()) {
      diagnosis.help = "put the files that share device code into one target";
    } else {
      diagnosis.help = fmt::format("remove {} from `{}`", resolve_property, library.name);
      const std::string summary =
          fmt::format("leave the device link of `{}` to its users", library.name);
      diagnosis.add_fix(summary, {turn_off(project, library, resolve_property)});
    }
    found.push_back(std::move(diagnosis));
  }
  return found;
}

Likelihood recognise(const Message& message) {
  return possible_if(is_undefined_in_device_link(message));
}

}  // namespace

extern constexpr Rule rule{
    .name = "device-link-too-early",
    .summary = "A static library is device-linked before all its users are known",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::device_link_too_early
