#include <fmt/format.h>

#include <algorithm>

#include "diagnose/edits/flags.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"
#include "diagnose/rules/shared/separable_compilation.h"

namespace cuweld::diagnose::rules::missing_device_link {
namespace {

constexpr std::string_view explanation = R"(
An object compiled with `-rdc=true` or `-dc` is incomplete until it has been device-linked. The
symptom is an undefined `__cudaRegisterLinkedBinary` symbol: when a program is linked, or only when
a shared library is loaded.

CMake plans a device link from the property `CUDA_SEPARABLE_COMPILATION`, and never from flags. It
looks at the target and its static libraries, but not at object or imported libraries.

## How to fix

Use the property in place of the flag, and on the target that links an object library too:

```cmake
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
```

A static library for projects that know nothing of CUDA needs `CUDA_RESOLVE_DEVICE_SYMBOLS ON`.
)";

OriginChains rdc_flag_origins(const Project& project, const Compile& compile) {
  OriginChains origins = origins_of_option(project, compile, "relocatable-device-code");
  append(origins, origins_of_option(project, compile, "device-c"));
  return origins;
}

// For `-rdc true` in two arguments, remove_flag() must be given the value, and removes the option
// with it.
Edits remove_rdc_flag(const Mention& flag) {
  if (!flag.literal) return {};
  const listfile::Argument* holder = flag.argument;
  std::size_t end = flag.span.end;
  if (end == holder->inside.end && holder != &flag.call->written()->arguments.back()) {
    end = (++holder)->inside.begin;
  } else {
    ++end;
  }
  const bool has_value = flag.file().text().compare(end, 4, "true") == 0;
  return remove_flag(has_value ? Mention{flag.call, holder, {end, end + 4}, true} : flag);
}

void describe_raw_flag(Diagnosis& diagnosis, const Project& project, const OriginChains& origins,
                       const Target& binary, const Target& part) {
  diagnosis.message = fmt::format(
      "a raw flag makes the code of `{}` relocatable, so CMake plans no device link", part.name);
  diagnosis.point_at(origins.front());
  diagnosis.relate(part);
  diagnosis.relate(binary);
  if (part.by_findcuda()) {
    diagnosis.help = fmt::format("put `set({} ON)` before the call that creates `{}`",
                                 separable_property, part.name);
  } else {
    diagnosis.help = fmt::format("use the property: set_target_properties({} PROPERTIES {} ON)",
                                 part.name, separable_property);
  }
  // Every target that had the flag needs the property.
  std::vector<Edits> properties;
  for (const Target* target : project.targets()) {
    const bool had_it = std::ranges::any_of(target->compiles, [&](const Compile* compile) {
      return is_relocatable(*compile) && !target->is_on(separable_property) &&
             std::ranges::any_of(rdc_flag_origins(project, *compile),
                                 [&](const OriginChain& origin) {
                                   return place_of(origin.front()) == diagnosis.place;
                                 });
    });
    if (had_it) append(properties, make_separable(project, *target));
  }
  std::vector<Edits> parts = properties;
  parts.push_back(remove_rdc_flag(origins.front().front()));
  if (!properties.empty()) diagnosis.add_fix("replace the flag with separable compilation", parts);
  diagnosis.add_fix("turn on separable compilation", properties);
}

Diagnosis diagnose_binary(const Project& project, const MissingDeviceLink& missing) {
  const Target& binary = *missing.binary;
  const Target* part = missing.compiles.empty() ? nullptr : missing.compiles.front()->target;
  Diagnosis diagnosis{{}, missing.messages};
  if (binary.property(resolve_property) && !binary.is_on(resolve_property)) {
    diagnosis.message =
        fmt::format("`{}` holds relocatable code, but its device link is turned off", binary.name);
    diagnosis.help = fmt::format("remove {} OFF from `{}`", resolve_property, binary.name);
    diagnosis.point_at(origin_of(project, binary, resolve_property));
    diagnosis.relate(binary);
    // A program that linked successfully with the library either does the device link itself, or
    // does not load the library.
    if (std::ranges::any_of(project.targets(), [&](const Target* user) {
          return user->made && user->type == TargetType::executable &&
                 os::has(user->inputs, &binary);
        })) {
      diagnosis.severity = Severity::note;
      return diagnosis;
    }
    diagnosis.add_fix(fmt::format("let `{}` have its device link", binary.name),
                      {set_property(binary, resolve_property, "ON")});
    return diagnosis;
  }
  if (part && !part->is_on(separable_property)) {
    const auto origins = rdc_flag_origins(project, *missing.compiles.front());
    if (!origins.empty()) {
      describe_raw_flag(diagnosis, project, origins, binary, *part);
      return diagnosis;
    }
  }
  diagnosis.place = place_of(binary);
  const std::string source = part ? "`" + part->name + "`" : "a library from elsewhere";
  if (binary.device_link) {
    diagnosis.message =
        fmt::format("the device link of `{}` misses some relocatable code", binary.name);
    diagnosis.help =
        "link the library that holds it as a target or by its full path, with no linker option "
        "around it";
    return diagnosis;
  }
  diagnosis.message = fmt::format("`{}` contains relocatable code from {}, but has no device link",
                                  binary.name, source);
  diagnosis.help =
      fmt::format("set_target_properties({} PROPERTIES {} ON)", binary.name, resolve_property);
  if (part) {
    relate_link(diagnosis, project, binary, *part);
    diagnosis.relate(origin_of(project, *part, separable_property), "this makes it relocatable");
    diagnosis.relate(*part);
  }
  const std::string summary = fmt::format("give `{}` a device link", binary.name);
  diagnosis.add_fix(summary, {set_property(binary, separable_property, "ON")});
  diagnosis.add_fix(summary, {set_property(binary, resolve_property, "ON")});
  return diagnosis;
}

Diagnoses check(const Context& context) {
  Diagnoses found;
  for (const MissingDeviceLink& missing : missing_device_links(context)) {
    if (!lacks_cuda_language(context.project, missing))
      found.push_back(diagnose_binary(context.project, missing));
  }
  return found;
}

Likelihood recognise(const Message& message) {
  return certain_if(message.problem == Problem::undefined_symbol &&
                    is_registration_symbol(message.subject));
}

}  // namespace

extern constexpr Rule rule{
    .name = "missing-device-link",
    .summary = "Relocatable device code never gets its device link",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
    .absorbs = ineffective_setting_rules,
};

}  // namespace cuweld::diagnose::rules::missing_device_link
