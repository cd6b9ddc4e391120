#include "diagnose/user_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/architectures.h"
#include "diagnose/calls.h"
#include "diagnose/versions.h"
#include "os/text.h"

namespace cuweld::diagnose {
namespace {

using project::Call;

// CMake does this itself, but only as it enables CUDA.
constexpr std::string_view read_cudaarchs =
    "if(NOT \"$ENV{CUDAARCHS}\" STREQUAL \"\")\n"
    "\tset(CMAKE_CUDA_ARCHITECTURES \"$ENV{CUDAARCHS}\" CACHE STRING \"CUDA architectures\")\n"
    "endif()";

// Once CUDA is enabled, only the entry's help tells nvcc's default from a -D. CUDAARCHS gets the
// same help, and may be gone by the next configure.
constexpr std::string_view read_help =
    "if(DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES} AND NOT \"$ENV{CUDAARCHS}\" STREQUAL \"\")\n"
    "\tset_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING \"From CUDAARCHS\")\n"
    "endif()\n"
    "get_property(architectures_help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)";

bool always_wins(const Call* setter) {
  return setter && setter->own() && setter->written() && setter->command == "set" &&
         setter->written()->depth == 0 && !sets_cache_default(*setter) &&
         !os::contains(setter->script->syntax().text(setter->written()->span), "$");
}

Edits joined(Edits first, const Edits& second) {
  if (second.empty()) return {};
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

bool sets_cache_default(const Call& call) {
  return call.command == "set" && os::has(call.arguments, "CACHE") &&
         !os::has(call.arguments, "FORCE") && !os::has(call.arguments, "INTERNAL");
}

DefaultTest::DefaultTest(const project::Project& project, const Call& call,
                         std::string_view variable)
    : test(fmt::format("NOT DEFINED {}", variable)) {
  const auto value = project.variables().before(call, variable);
  if (variable == architectures_variable && (!value || is_cmakes_default(project, *value))) {
    const Call* enabling = project.enabled_by(*call.directory, "CUDA");
    if (!enabling || enabling->index >= call.index) {
      preparation = before(&call, read_cudaarchs);
    } else if (value) {
      preparation = before(&call, read_help);
      test = R"(architectures_help STREQUAL "CUDA architectures")";
    }
  } else if (value && always_wins(value->set_by)) {
    test.clear();
  } else if (value && !value->text.empty()) {
    test = fmt::format("{} STREQUAL {}", variable, listfile::literal(value->text));
  } else if (value) {
    test = fmt::format("NOT {}", variable);
  }
}

Edits as_default(const project::Project& project, const Call* call, std::string_view variable,
                 Edits edits, Edits otherwise) {
  if (!call || edits.empty()) return {};
  const DefaultTest guard(project, *call, variable);
  if (guard.test.empty()) return edits;
  return joined(guard.preparation,
                in_branches(project, {{guard.test, std::move(edits)}, {"", std::move(otherwise)}}));
}

Edits set_default_property(const project::Project& project, const project::Target& target,
                           std::string_view name, std::string_view value) {
  const project::Value* now = target.property(name);
  const Call* setter = now && now->set_by ? now->set_by->own_call() : nullptr;
  if (setter && setter->index > target.created_by->index) return set_property(target, name, value);
  return as_default(
      project, target.declaration(), fmt::format("CMAKE_{}", name),
      after(target.declaration(), fmt::format("set_target_properties({} PROPERTIES {} {})",
                                              written_name(target), name, value)));
}

Edits rename_assignment(const project::Project& project, const Call& call,
                        std::string_view variable) {
  Edits renaming = replace(argument_of(call, 0), variable);
  if (renaming.empty() || call.command != "set") return renaming;
  if (sets_cache_default(call))
    return joined(DefaultTest(project, call, variable).preparation, renaming);
  return as_default(project, &call, variable, renaming,
                    {listfile::remove(call.script->syntax(), *call.written())});
}

Edits set_earlier(const project::Project& project, const Call& call, const Call& destination) {
  const listfile::File& file = call.script->syntax();
  const listfile::Command& command = *call.written();
  const listfile::Span line{command.span.begin, file.line(file.line_of(command.span.end)).end};
  const bool has_comment = os::contains(file.text({command.span.end, line.end}), "#") &&
                           !os::contains(file.text({command.span.end, line.end}), "#[");
  const listfile::Span span = has_comment ? line : command.span;
  const DefaultTest guard(project, destination, project::Variables::assigned_by(call));
  // The project's text is put in afterwards, so that it is not restyled.
  Edits edits =
      before(&destination,
             guard.test.empty() ? "\x01" : fmt::format("if({})\n\t\x01\nendif()", guard.test));
  if (edits.empty()) return {};
  edits.front().text = os::replace_all(edits.front().text, "\x01", file.text(span));
  const bool serves_later = std::ranges::any_of(project.targets(), [&](const auto* target) {
    return target->created_by->index > call.index;
  });
  if (guard.test.empty() || !serves_later) {
    const listfile::Span lines{file.line(command.line).begin,
                               file.line(file.line_of(line.end) + 1).begin};
    edits.push_back(has_comment ? listfile::Edit{file.path(), lines, ""}
                                : listfile::remove(file, command));
  }
  return joined(guard.preparation, edits);
}

}  // namespace cuweld::diagnose
