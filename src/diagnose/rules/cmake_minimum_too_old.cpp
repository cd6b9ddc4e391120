#include <fmt/format.h>

#include "arch/version.h"
#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::cmake_minimum_too_old {
namespace {

constexpr std::string_view explanation = R"(
CMake 4 dropped its compatibility with releases before 3.5. It rejects a `cmake_minimum_required` or
`cmake_policy(VERSION)` below that, and the `OLD` behaviour of the policies from that time. With an
older CMake this is a note.

## How to fix

Raise the version, or give a range, whose upper end is what CMake 4 looks at:

```cmake
cmake_minimum_required(VERSION 2.8...3.5)
```

For a project that you cannot change, configure with `-DCMAKE_POLICY_VERSION_MINIMUM=3.5`. `cuweld
fix` sets that variable in the file, since older releases of CMake ignore it.
)";

Edits raise_minimum(const Call* call) {
  return insert_before(call,
                       "if(NOT CMAKE_POLICY_VERSION_MINIMUM VERSION_GREATER_EQUAL 3.5)\n"
                       "\tset(CMAKE_POLICY_VERSION_MINIMUM 3.5)\nendif()");
}

constexpr arch::Version oldest_supported{3, 5};

bool rejects_version(const Message& message) {
  return os::contains(message.text, "Compatibility with CMake < 3.5 has been removed");
}

bool rejects_policy(const Message& message) {
  return os::contains(message.text, "may not be set to OLD behavior because this version of CMake");
}

Diagnosis diagnose_version(const Call& call) {
  const Mention version = argument_of(call, 1);
  Diagnosis diagnosis{{.place = place_of(version)}};
  diagnosis.message =
      fmt::format("CMake 4 rejects a project written for CMake {}", call.arguments[1]);
  const std::string range = call.arguments[1].substr(0, call.arguments[1].find("...")) + "...3.5";
  diagnosis.help = fmt::format("raise the version to 3.5 or later, or write {}", range);
  // The fix sets a variable that CMake 3 ignores. A range would change the policies for CMake 3
  // too.
  diagnosis.add_fix("make CMake 4 treat it as 3.5", {raise_minimum(&call)});
  return diagnosis;
}

bool names_old_version(const Call& call) {
  if (!call.own() || call.arguments.size() < 2 || call.arguments[0] != "VERSION") return false;
  const std::size_t range = call.arguments[1].find("...");
  const auto version =
      arch::Version::parse(call.arguments[1].substr(range == std::string::npos ? 0 : range + 3));
  return version && *version < oldest_supported;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses;
  for (const Message& message : project.messages()) {
    if (!rejects_version(message) && !rejects_policy(message)) continue;
    const Call* call = call_of(project, message);
    if (!call) continue;
    if (names_old_version(*call)) {
      diagnoses.push_back(diagnose_version(*call));
    } else if (call->command == "cmake_policy" && call->written() && call->arguments.size() > 1) {
      Diagnosis& diagnosis = diagnoses.emplace_back();
      diagnosis.place = place_of(argument_of(*call, 1));
      diagnosis.message = fmt::format("CMake {} no longer has the old behaviour of {}",
                                      project.tools().cmake_version, call->arguments[1]);
      diagnosis.help = fmt::format("remove the line; `cmake --help-policy {}` says what changes",
                                   call->arguments[1]);
      diagnosis.add_fix(
          "skip the line with CMake 4",
          {in_branches(project, {{"CMAKE_VERSION VERSION_LESS 4.0"}, {"", remove_call(*call)}})});
    } else {
      Diagnosis& diagnosis = diagnoses.emplace_back();
      diagnosis.place = place_of(*call);
      diagnosis.message =
          fmt::format("this loads {}, which CMake 4 rejects as too old", message.file);
      diagnosis.help =
          "update that dependency, or set CMAKE_POLICY_VERSION_MINIMUM to 3.5 before it";
      if (rejects_version(message)) {
        diagnosis.add_fix("set CMAKE_POLICY_VERSION_MINIMUM", {raise_minimum(call)});
      }
    }
    diagnoses.back().explains = {&message};
  }
  if (!diagnoses.empty()) return diagnoses;
  for (const Call* call : project.trace().calls("cmake_minimum_required")) {
    const auto minimum = project.variables().before(*call, "CMAKE_POLICY_VERSION_MINIMUM");
    if (!names_old_version(*call) || (minimum && minimum->set_by)) continue;
    diagnoses.push_back(diagnose_version(*call));
    diagnoses.back().severity = Severity::note;
    diagnoses.back().fixes.clear();
    break;
  }
  return diagnoses;
}

Likelihood recognise(const Message& message) {
  return certain_if(rejects_version(message) || rejects_policy(message));
}

}  // namespace

extern constexpr Rule rule{
    .name = "cmake-minimum-too-old",
    .summary = "The project asks for the behaviour of a CMake older than CMake 4 supports",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::cmake_minimum_too_old
