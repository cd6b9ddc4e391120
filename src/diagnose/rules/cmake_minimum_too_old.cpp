#include <fmt/format.h>

#include "arch/version.h"
#include "diagnose/calls.h"
#include "diagnose/rule.h"
#include "diagnose/versions.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::cmake_minimum_too_old {
namespace {

constexpr std::string_view explanation = R"(
CMake 4 dropped its compatibility with releases before 3.5. It refuses a `cmake_minimum_required` or
`cmake_policy(VERSION)` below that, and the `OLD` behaviour of the policies from that time. With an
older CMake this is a note.

## Cure

Raise the version, or give a range, whose upper end is what CMake 4 looks at:

```cmake
cmake_minimum_required(VERSION 2.8...3.5)
```

For a project that you cannot change, configure with `-DCMAKE_POLICY_VERSION_MINIMUM=3.5`.
`cuweld fix` sets that variable in the file, since older releases of CMake ignore it.
)";

Edits raise_minimum(const project::Call* call) {
  return before(call,
                "if(NOT CMAKE_POLICY_VERSION_MINIMUM VERSION_GREATER_EQUAL 3.5)\n"
                "\tset(CMAKE_POLICY_VERSION_MINIMUM 3.5)\nendif()");
}

constexpr arch::Version oldest_kept{3, 5};

bool refuses_version(const buildlog::Message& message) {
  return os::contains(message.text, "Compatibility with CMake < 3.5 has been removed");
}

bool refuses_policy(const buildlog::Message& message) {
  return os::contains(message.text, "may not be set to OLD behavior because this version of CMake");
}

Diagnosis report_version(const project::Call& call) {
  const project::Mention version = argument_of(call, 1);
  Diagnosis diagnosis;
  diagnosis.place = place_of(version);
  diagnosis.message =
      fmt::format("CMake 4 refuses a project written for CMake {}", call.arguments[1]);
  const std::string range = call.arguments[1].substr(0, call.arguments[1].find("...")) + "...3.5";
  diagnosis.help = fmt::format("raise the version to 3.5 or later, or write {}", range);
  // The range would change policies for CMake 3 too, which ignores this variable.
  offer(diagnosis, "have CMake 4 take it for 3.5", {raise_minimum(&call)});
  return diagnosis;
}

bool names_old_version(const project::Call& call) {
  if (!call.own() || call.arguments.size() < 2 || call.arguments[0] != "VERSION") return false;
  const std::size_t range = call.arguments[1].find("...");
  const auto version =
      arch::Version::parse(call.arguments[1].substr(range == std::string::npos ? 0 : range + 3));
  return version && *version < oldest_kept;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  std::vector<Diagnosis> diagnoses;
  for (const buildlog::Message& message : project.messages()) {
    if (!refuses_version(message) && !refuses_policy(message)) continue;
    const project::Call* call = call_of(project, message);
    if (!call) continue;
    if (names_old_version(*call)) {
      diagnoses.push_back(report_version(*call));
    } else if (call->command == "cmake_policy" && call->written() && call->arguments.size() > 1) {
      Diagnosis& diagnosis = diagnoses.emplace_back();
      diagnosis.place = place_of(argument_of(*call, 1));
      diagnosis.message = fmt::format("CMake {} no longer has the old behaviour of {}",
                                      project.tools().cmake_version, call->arguments[1]);
      diagnosis.help = fmt::format("remove the line; `cmake --help-policy {}` says what changes",
                                   call->arguments[1]);
      offer(diagnosis, "keep the line from CMake 4",
            {in_branches(project,
                         {{"CMAKE_VERSION VERSION_LESS 4.0"},
                          {"", {listfile::remove(call->script->syntax(), *call->written())}}})});
    } else {
      Diagnosis& diagnosis = diagnoses.emplace_back();
      diagnosis.place = place_of(*call);
      diagnosis.message =
          fmt::format("this brings in {}, which CMake 4 refuses as too old", message.file);
      diagnosis.help =
          "update that dependency, or set CMAKE_POLICY_VERSION_MINIMUM to 3.5 before it";
      if (refuses_version(message)) {
        offer(diagnosis, "set CMAKE_POLICY_VERSION_MINIMUM", {raise_minimum(call)});
      }
    }
    diagnoses.back().explains = {&message};
  }
  if (!diagnoses.empty()) return diagnoses;
  for (const project::Call* call : project.trace().calls("cmake_minimum_required")) {
    const auto minimum = project.variables().before(*call, "CMAKE_POLICY_VERSION_MINIMUM");
    if (!names_old_version(*call) || (minimum && minimum->set_by)) continue;
    diagnoses.push_back(report_version(*call));
    diagnoses.back().severity = report::Severity::note;
    diagnoses.back().fixes.clear();
    break;
  }
  return diagnoses;
}

Likelihood recognise(const buildlog::Message& message, const std::vector<buildlog::Message>&) {
  return refuses_version(message) || refuses_policy(message) ? Likelihood::certain
                                                             : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "cmake-minimum-too-old",
      .summary = "The project asks for the behaviour of a CMake older than CMake 4 supports",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::cmake_minimum_too_old
