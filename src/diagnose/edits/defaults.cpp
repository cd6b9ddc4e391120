#include "diagnose/edits/defaults.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/architectures.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/settings.h"

namespace cuweld::diagnose {
namespace {

// CMake reads CUDAARCHS in the same way, but not until it enables CUDA.
constexpr std::string_view read_cudaarchs =
    "if(NOT \"$ENV{CUDAARCHS}\" STREQUAL \"\")\n"
    "\tset(CMAKE_CUDA_ARCHITECTURES \"$ENV{CUDAARCHS}\" CACHE STRING \"CUDA architectures\")\n"
    "endif()";

// Once CUDA is enabled, the cache entry always exists. It holds CMake's default only if it has both
// the default's help string, which a -D replaces, and the default's value, which cmake-gui or an
// editor may change. A value from CUDAARCHS gets the same help string, and the variable may be
// unset at the next configure, so it is given another one.
constexpr std::string_view read_cmake_default =
    "if(DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES} AND NOT \"$ENV{CUDAARCHS}\" STREQUAL \"\")\n"
    "\tset_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING \"From CUDAARCHS\")\n"
    "endif()\n"
    "get_property(architectures_help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)\n"
    "set(@DEFAULT@ 52)\n"
    "if(CMAKE_CUDA_COMPILER_ID STREQUAL \"NVIDIA\" AND CMAKE_CUDA_COMPILER_VERSION "
    "VERSION_GREATER_EQUAL 13)\n"
    "\tset(@DEFAULT@ 75)\n"
    "endif()";

bool always_wins(const Call* setter) {
  return setter && setter->own() && setter->written() && setter->command == "set" &&
         setter->written()->depth == 0 && !sets_cache_default(*setter) &&
         !os::contains(setter->script->syntax().text(setter->written()->span), "$");
}

Edits with_preparation(Edits preparation, const Edits& edits) {
  if (edits.empty()) return {};
  append(preparation, edits);
  return preparation;
}

}  // namespace

NoUserValueTest::NoUserValueTest(const Project& project, const Call& call,
                                 std::string_view variable)
    : test(fmt::format("NOT DEFINED {}", variable)) {
  const auto value = project.variables().before(call, variable);
  if (variable == architectures_variable && (!value || is_cmake_default(project, *value))) {
    const Call* enabling = project.enabled_by(*call.directory, "CUDA");
    if (!enabling || enabling->index >= call.index) {
      preparation = insert_before(&call, read_cudaarchs);
    } else if (value) {
      const std::string name = unused_name(project, "default_architecture");
      preparation =
          insert_before(&call, os::replace_all(std::string(read_cmake_default), "@DEFAULT@", name));
      test = fmt::format(R"(architectures_help STREQUAL "CUDA architectures" AND {} STREQUAL {})",
                         variable, name);
    }
  } else if (value && always_wins(value->set_by)) {
    test.clear();
  } else if (value && !value->text.empty()) {
    test = fmt::format("{} STREQUAL {}", variable, listfile::literal(value->text));
  } else if (value) {
    test = fmt::format("NOT {}", variable);
  }
}

Edits unless_user_sets(const Project& project, const Call* call, std::string_view variable,
                       Edits edits, Edits otherwise) {
  if (!call || edits.empty()) return {};
  const NoUserValueTest no_user_value(project, *call, variable);
  if (no_user_value.test.empty()) return edits;
  return with_preparation(
      no_user_value.preparation,
      in_branches(project, {{no_user_value.test, std::move(edits)}, {"", std::move(otherwise)}}));
}

Edits set_default_property(const Project& project, const Target& target, std::string_view name,
                           std::string_view value) {
  if (later_setter(target, name)) return set_property(target, name, value);
  return unless_user_sets(
      project, target.declaration(), fmt::format("CMAKE_{}", name),
      insert_after(target.declaration(), fmt::format("set_target_properties({} PROPERTIES {} {})",
                                                     written_name(target), name, value)));
}

Edits rename_assignment(const Project& project, const Call& call, std::string_view variable) {
  Edits renaming = replace(argument_of(call, 0), variable);
  if (renaming.empty() || call.command != "set") return renaming;
  if (sets_cache_default(call))
    return with_preparation(NoUserValueTest(project, call, variable).preparation, renaming);
  return unless_user_sets(project, &call, variable, renaming, remove_call(call));
}

Edits set_earlier(const Project& project, const Call& call, const Call& destination) {
  const listfile::File& file = call.script->syntax();
  const listfile::Command& command = *call.written();
  const listfile::Span line{command.span.begin, file.line(file.line_of(command.span.end)).end};
  const bool has_comment = os::contains(file.text({command.span.end, line.end}), "#") &&
                           !os::contains(file.text({command.span.end, line.end}), "#[");
  const listfile::Span span = has_comment ? line : command.span;
  const NoUserValueTest no_user_value(project, destination, project::Variables::assigned_by(call));
  // A placeholder stands for the project's own text, so that this is not reformatted.
  Edits edits =
      insert_before(&destination, no_user_value.test.empty()
                                      ? "\x01"
                                      : fmt::format("if({})\n\t\x01\nendif()", no_user_value.test));
  if (edits.empty()) return {};
  edits.front().text = os::replace_all(edits.front().text, "\x01", file.text(span));
  const bool serves_later = std::ranges::any_of(project.targets(), [&](const auto* target) {
    return target->created_by->index > call.index;
  });
  if (no_user_value.test.empty() || !serves_later) {
    const listfile::Span lines{file.line(command.line).begin,
                               file.line(file.line_of(line.end) + 1).begin};
    edits.push_back(has_comment ? listfile::Edit{file.path(), lines, ""}
                                : listfile::remove(file, command));
  }
  return with_preparation(no_user_value.preparation, edits);
}

}  // namespace cuweld::diagnose
