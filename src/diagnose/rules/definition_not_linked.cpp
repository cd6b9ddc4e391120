#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/declarations.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/object_symbols.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::definition_not_linked {
namespace {

constexpr std::string_view explanation = R"(
The project defines the missing symbol, but in a `.cu` file that no target lists, or in a library
that this target does not link. A `file(GLOB)` for `*.cpp` alone is the usual way to lose a `.cu`
file.

## How to fix

```cmake
target_sources(app PRIVATE src/blur.cu)
target_link_libraries(app PRIVATE kernels)
```
)";

// Here a symbol's `target` is the one whose code uses it.
std::vector<UndefinedSymbol> missing_symbols(const Context& context) {
  std::vector<UndefinedSymbol> found;
  for (const Message* message : undefined_references(context)) {
    const Compile* user = object_of(context.project, *message);
    const std::vector<ObjectSymbol> definitions =
        context.symbols.host_definitions(message->subject);
    found.push_back({message, user ? user->target : context.project.target_of(*message), user,
                     definitions.empty() ? nullptr : definitions.front().compile,
                     demangled(message->subject)});
  }
  append(found, undefined_device_symbols(context));
  return filter(found, [&](const UndefinedSymbol& each) {
    return !context.explained.contains(each.message) && !each.name.empty() && each.name != "main";
  });
}

// The project's .cu files that nothing compiles or includes.
std::vector<fs::path> unused_cuda_files(const Context& context) {
  std::set<fs::path> used;
  for (const Compile& compile : context.project.compiles()) {
    for (const SourceText* text : context.sources.read_by(compile)) used.insert(text->path);
  }
  std::vector<fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(
           context.project.run().source, fs::directory_options::skip_permission_denied)) {
    if (file.extension() == ".cu" && context.project.owns(file) && !used.contains(file)) {
      files.push_back(file);
    }
  }
  std::ranges::sort(files);
  return files;
}

// A function of the same name in another namespace or class does not count.
std::optional<Occurrence> definition_in(const SourceText& text, const std::string& name) {
  for (const std::string& part : os::split(name.substr(0, name.find_first_of("(<")), ":~")) {
    if (text.find(part).empty()) return std::nullopt;
  }
  for (const std::size_t offset : text.find(identifier_of(name))) {
    const Occurrence found = occurrence_at(text, offset);
    if (found.role == Role::definition && !found.has_specifier("static")) return found;
  }
  return std::nullopt;
}

Edits add_source(const Target& target, const std::string& file) {
  const Call* call = target.declaration();
  if (!call || !call->written()) return {};
  if (!target.by_findcuda() && !os::is_one_of(call->command, {"add_library", "add_executable"})) {
    return insert_after(call,
                        fmt::format("target_sources({} PRIVATE {})", written_name(target), file));
  }
  const listfile::Argument* options = call->written()->find("OPTIONS");
  return {options ? listfile::insert_before(call->script->syntax(), *options, {file})
                  : listfile::append(call->script->syntax(), *call->written(), {file})};
}

Diagnosis diagnose_unused_file(const Project& project, const UndefinedSymbol& missing,
                               const Occurrence& definition) {
  const Target& target = *missing.target;
  const std::string file = relative_path(target, definition.text->path);
  Diagnosis diagnosis{{.place = place_of(target)}, {missing.message}};
  diagnosis.message = fmt::format("`{}` needs `{}` from {}, which no target compiles", target.name,
                                  identifier_of(missing.name), file);
  diagnosis.help = fmt::format("add {} to the sources of `{}`", file, target.name);
  diagnosis.relate(place_of(*definition.text, definition.offset), "defined here");
  for (const Call* call : project.trace().calls("file")) {
    if (call->directory == &target.directory() && call->arguments.at(0).starts_with("GLOB")) {
      diagnosis.relate(call, "this glob does not match it");
    }
  }
  diagnosis.relate(target);
  diagnosis.add_fix(diagnosis.help, with_cuda_enabled(project, target,
                                                      add_source(target, listfile::literal(file))));
  return diagnosis;
}

Diagnosis diagnose_library(const Context& context, const UndefinedSymbol& missing) {
  const Target& target = *missing.target;
  const Target& library = *missing.definer->target;
  Diagnosis diagnosis{{.place = place_of(target)}, {missing.message}};
  diagnosis.message = fmt::format("`{}` needs `{}` from `{}`, which it does not link", target.name,
                                  identifier_of(missing.name), library.name);
  diagnosis.help = fmt::format("link `{}` to `{}`", library.name, target.name);
  if (library.type == TargetType::object_library) {
    diagnosis.help += ": an object library's files go only to the targets that link it directly";
  }
  relate_link_calls(diagnosis, context.project, target);
  diagnosis.relate(find_place(context, *missing.definer, missing.name, Role::definition),
                   "defined here");
  diagnosis.add_fix(fmt::format("link `{}` to `{}`", library.name, target.name),
                    {link(context.project, target, listfile::literal(library.name))});
  return diagnosis;
}

bool is_in_unlinked_library(const Project& project, const UndefinedSymbol& missing) {
  const Target* owner = missing.definer->target;
  if (!owner || owner == missing.target || owner->type == TargetType::executable ||
      owner->type == TargetType::module_library) {
    return false;
  }
  return !os::has(project.target_of(*missing.message)->inputs, owner) &&
         !os::has(compiles_in(*missing.target), missing.definer);
}

Diagnoses check(const Context& context) {
  const std::vector<UndefinedSymbol> symbols = missing_symbols(context);
  if (symbols.empty()) return {};
  const std::vector<fs::path> unused = unused_cuda_files(context);
  Diagnoses found;
  for (const UndefinedSymbol& missing : symbols) {
    if (missing.definer) {
      if (is_in_unlinked_library(context.project, missing)) {
        found.push_back(diagnose_library(context, missing));
      }
      continue;
    }
    for (const fs::path& file : unused) {
      if (const auto definition = definition_in(context.sources.of(file), missing.name)) {
        found.push_back(diagnose_unused_file(context.project, missing, *definition));
        break;
      }
    }
  }
  return found;
}

}  // namespace

extern constexpr Rule rule{
    .name = "definition-not-linked",
    .summary = "A function is defined in a file or library that is not linked",
    .explanation = explanation,
    .check = check,
};

}  // namespace cuweld::diagnose::rules::definition_not_linked
