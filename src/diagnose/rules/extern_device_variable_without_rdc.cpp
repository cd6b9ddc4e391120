#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnose/queries/declarations.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/object_symbols.h"
#include "diagnose/queries/settings.h"
#include "diagnose/rule.h"
#include "diagnose/rules/shared/separable_compilation.h"

namespace cuweld::diagnose::rules::extern_device_variable_without_rdc {
namespace {

constexpr std::string_view explanation = R"(
Without separable compilation, nvcc treats the `extern` declaration of a `__device__`,
`__constant__` or `__managed__` variable as a definition that is private to its file. The build
succeeds, with at most warning 20044-D. Each file then has a copy of its own, so that what one file
writes, another reads as zero. A file that has both the declaration and the definition fails with a
"redefinition".

## How to fix

```cmake
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
```

Or keep the variable and all the code that uses it in one file.
)";

using Names = std::map<std::string, const Message*>;

// The device variables that a compile's source and headers declare `extern`.
std::vector<std::string> declared_names(const Context& context, const Compile& compile) {
  std::vector<std::string> names;
  for (const SourceText* text : context.sources.read_by(compile)) {
    for (const std::size_t at : text->find("extern")) {
      const std::string_view rest = std::string_view(text->code).substr(at);
      const std::size_t start = text->code.find_last_of(";{}\n", at) + 1;
      const std::string head = text->code.substr(start, at - start + rest.find_first_of(";({[="));
      if (contains_one_of(head, {"__device__", "__constant__", "__managed__"})) {
        names.push_back(os::split(head, " \t\r\n*&").back());
      }
    }
  }
  return names;
}

// Finds private copies in the object's symbols, since nvcc's warning may be turned off, and is not
// repeated for an object that is up to date.
void add_private_copies(const Context& context, const Compile& compile, Names& names) {
  for (const std::string& name : declared_names(context, compile)) {
    const auto is_private_copy = [&](const binary::DeviceSymbol& symbol) {
      return symbol.defined && symbol.is_variable() && identifier_of(symbol.name) == name;
    };
    if (std::ranges::any_of(context.symbols.device_symbols(compile), is_private_copy)) {
      names.try_emplace(name);
    }
  }
}

// Another file of the same binary that defines the variable, or failing that, uses it.
const Compile* other_user(const Context& context, const Compile& compile, const std::string& name) {
  for (const Role role : {Role::definition, Role::use}) {
    for (const Compile& other : context.project.compiles()) {
      if (&other != &compile && other.is_cuda() && other.target &&
          find_occurrence(context, other, name, role) &&
          are_linked_together(context.project, *compile.target, *other.target)) {
        return &other;
      }
    }
  }
  return nullptr;
}

// In the file that defines the variable, the declaration has become a second definition.
void add_redefinitions(const Context& context, const Compile& compile, const Messages& errors,
                       Diagnoses& found) {
  if (errors.empty()) return;
  for (const std::string& name : declared_names(context, compile)) {
    const auto error = std::ranges::find_if(errors, [&](const auto* each) {
      return os::contains(each->text, "redefinition") && project::find_token(each->text, name);
    });
    if (error == errors.end()) continue;
    Diagnosis diagnosis{{.place = place_of(*compile.target)}, {*error}};
    diagnosis.message = fmt::format(
        "`extern {}` counts as a definition, because `{}` is built without separable compilation",
        name, compile.target->name);
    diagnosis.relate(find_place(context, compile, name, Role::declaration),
                     "nvcc makes this a definition");
    diagnosis.relate(place_of(context.project, **error), "so this is a second one");
    suggest_separable(diagnosis, context.project, {compile.target});
    found.push_back(std::move(diagnosis));
  }
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  std::map<const Compile*, Names> warned;
  for (const auto* message : context.messages(Problem::needs_relocatable_code)) {
    if (os::contains(message->text, "treated as a static")) {
      warned[project.compile_of(*message)][identifier_of(message->subject)] = message;
    }
  }
  Diagnoses found;
  for (const Compile& compile : project.compiles()) {
    Names& names = warned[&compile];
    if (!compile.is_cuda() || !compile.target || is_relocatable(compile)) continue;
    if (compile.made) add_private_copies(context, compile, names);
    add_redefinitions(context, compile, context.errors_of(compile), found);
    for (const auto& [name, warning] : names) {
      const Place use = find_place(context, compile, name, Role::use);
      // Where a macro stands for `extern`, only the warning tells a declaration from a definition.
      const auto definition = find_occurrence(context, compile, name, Role::definition);
      const bool defines = definition && (!warning || definition->text->path == compile.source);
      if (use.file.empty() || defines) continue;
      const Compile* other = other_user(context, compile, name);
      if (!other) continue;

      Diagnosis diagnosis{{.place = place_of(*compile.target)}};
      diagnosis.message = fmt::format(
          "{} gets a private copy of `{}`, because `{}` is built without separable compilation",
          compile.source.filename().string(), name, compile.target->name);
      if (warning) diagnosis.explains = {warning};
      diagnosis.relate(find_place(context, compile, name, Role::declaration),
                       "nvcc makes this a definition, which starts as zero");
      diagnosis.relate(find_place(context, *other, name, Role::definition),
                       "this is the one that is meant");
      suggest_separable(diagnosis, project, whole_program_targets({&compile, other}));
      found.push_back(std::move(diagnosis));
    }
  }
  return found;
}

Likelihood recognise(const Message& message) {
  if (message.problem == Problem::needs_relocatable_code &&
      os::contains(message.text, "treated as a static")) {
    return Likelihood::certain;
  }
  return possible_if(message.subject == "cudaErrorInvalidSymbol");
}

}  // namespace

extern constexpr Rule rule{
    .name = "extern-device-variable-without-rdc",
    .summary = "An extern device variable gets a private copy in each file",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
    .absorbs = ineffective_setting_rules,
};

}  // namespace cuweld::diagnose::rules::extern_device_variable_without_rdc
