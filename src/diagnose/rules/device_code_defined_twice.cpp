#include <fmt/format.h>

#include <optional>

#include "diagnose/edits/flags.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/declarations.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/object_symbols.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::device_code_defined_twice {
namespace {

constexpr std::string_view explanation = R"(
A device function, device variable or kernel that a header defines is defined again by every file
that includes the header. Separable compilation makes that an error in the device link. Kernels and
`__host__ __device__` functions collide in the host link even without it.

## How to fix

Make a function `inline` and a kernel `static`. Declare a variable `extern` in the header, and
define it in one file.
)";

void suggest_keyword(Diagnosis& diagnosis, const Occurrence& definition, const std::string& name) {
  const std::string& code = definition.text->code;
  const bool is_function = code[code.find_first_of("(;=[{", definition.offset)] == '(';
  if (!is_function) {
    diagnosis.help = "declare it `extern` here, and define it in one file";
    return;
  }
  const std::string keyword = definition.has_specifier("__global__") ? "static" : "inline";
  diagnosis.help = fmt::format("make it `{}`, or define it in one file", keyword);
  if (definition.has_specifier("extern") || definition.has_specifier("template")) return;
  diagnosis.add_fix(
      fmt::format("make `{}` {}", identifier_of(name), keyword),
      {{{definition.text->path, {definition.statement, definition.statement}, keyword + " "}}});
}

std::optional<Diagnosis> diagnose_symbol(const Context& context, const Message& message) {
  const Project& project = context.project;
  const std::string name = demangled(message.subject);
  const Compiles definers = filter(
      compiles_in(*project.target_of(message)),
      [&](const Compile* each) { return each->is_cuda() && context.symbols.defines(*each, name); });
  if (definers.size() < 2) return std::nullopt;
  const Compile& one = *definers[0];
  const Compile& other = *definers[1];
  const std::optional<Occurrence> definition =
      find_occurrence(context, one, name, Role::definition);
  if (!context.symbols.device_definition(one, name) &&
      !(definition && definition->has_specifier("__device__"))) {
    return std::nullopt;
  }

  Diagnosis diagnosis{{}, {&message}};
  if (one.source == other.source) {
    diagnosis.message =
        fmt::format("{} is compiled for both `{}` and `{}`, which defines `{}` twice",
                    one.source.filename().string(), one.target->name, other.target->name, name);
    diagnosis.help = "list the file in one target only";
    for (const Compile* compile : {&one, &other}) {
      const OriginChain origin =
          origin_of_source(project, *compile, one.source.filename().string());
      diagnosis.relate(origin, "it is listed here too");
      if (compile == &one && origin.size() == 1) {
        diagnosis.add_fix(fmt::format("take the file out of `{}`", one.target->name),
                          {remove_flag(origin.front())});
      }
    }
    return diagnosis;
  }
  diagnosis.place = find_place(context, one, name, Role::definition);
  diagnosis.message = fmt::format("`{}` is defined in both {} and {}", name,
                                  one.source.filename().string(), other.source.filename().string());
  diagnosis.help = "remove one of the definitions, or make them `static`";
  const Place second = find_place(context, other, name, Role::definition);
  diagnosis.relate(second, "and again here");
  if (definition && second == diagnosis.place && !second.file.empty())
    suggest_keyword(diagnosis, *definition, name);
  diagnosis.relate(*one.target);
  return diagnosis;
}

Diagnoses check(const Context& context) {
  Diagnoses found;
  for (const Tool linker : {Tool::nvlink, Tool::host_linker}) {
    for (const auto* message : linker_errors(context, linker, Problem::duplicate_symbol)) {
      if (context.explained.contains(message) || os::contains(message->subject, "__device_stub"))
        continue;
      if (auto diagnosis = diagnose_symbol(context, *message))
        found.push_back(std::move(*diagnosis));
    }
  }
  return found;
}

Likelihood recognise(const Message& message) {
  if (message.problem != Problem::duplicate_symbol || is_registration_symbol(message.subject)) {
    return Likelihood::none;
  }
  const bool is_device_code =
      message.tool == Tool::nvlink || os::contains(message.subject, "__device_stub");
  return is_device_code ? Likelihood::certain : Likelihood::possible;
}

}  // namespace

extern constexpr Rule rule{
    .name = "device-code-defined-twice",
    .summary = "Device code is defined in more than one object",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::device_code_defined_twice
