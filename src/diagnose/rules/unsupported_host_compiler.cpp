#include <fmt/format.h>

#include <algorithm>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/edits/flags.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/toolkit.h"
#include "diagnose/rule.h"
#include "nvcc/releases.h"

namespace cuweld::diagnose::rules::unsupported_host_compiler {
namespace {

constexpr std::string_view explanation = R"(
nvcc parses the host compiler's standard library, so each toolkit accepts GCC, Clang and Visual
Studio only up to a certain version. A newer one stops the first compile, which is often the one
with which CMake identifies nvcc. So does a compiler that the project names but that is not
installed.

## How to fix

Install a compiler that the toolkit accepts, and name it in a new build directory:

```sh
cmake -B build -DCMAKE_CUDA_HOST_COMPILER=g++-12
```

FindCUDA's variable is `CUDA_HOST_COMPILER`. A newer toolkit also fixes it. `cuweld doctor` says
what fits together. `-allow-unsupported-compiler` silences the check, at the risk of wrong code.
)";

std::string supported_compilers(const Project& project) {
  const nvcc::Release* release = toolkit_release(project);
  return release
             ? fmt::format("GCC up to {} or Clang up to {}", release->max_gcc, release->max_clang)
             : "an older compiler";
}

// The compiler that nvcc could not start. Empty for other messages.
std::string missing_compiler(const Project& project, const Message& message) {
  const Compile* compile = project.compile_of(message);
  const std::size_t end = message.text.find(": No such file or directory");
  if (!compile || !compile->is_cuda() || message.tool != Tool::build_tool ||
      end == std::string::npos) {
    return {};
  }
  return message.text.substr(0, end);
}

// Applies the edits only on machines that lack the compiler, or if it exists and was rejected, only
// for toolkits that are no newer than this one.
Edits where_unusable(const Project& project, const Call* call, const std::string& missing,
                     Edits edits) {
  if (!missing.empty()) return unless_exists(project, call, missing, std::move(edits));
  const auto version = toolkit_version(project);
  return version ? if_toolkit_below(project, call, release_after(*version), std::move(edits))
                 : Edits{};
}

// Before CUDA is enabled there is no version to test, so nvcc itself is asked.
Edits remove_if_rejected(const Project& project, const Call& call) {
  const listfile::File& file = call.script->syntax();
  if (call.arguments.size() < 2) return {};
  Edits edits = only_if(project, "nvcc_status EQUAL 1", {listfile::remove(file, *call.written())});
  edits.push_back(listfile::insert_before(
      file, *call.written(),
      fmt::format("find_program(NVCC_PROGRAM NAMES ${{CMAKE_CUDA_COMPILER}} $ENV{{CUDACXX}} nvcc)\n"
                  "execute_process(COMMAND ${{NVCC_PROGRAM}} -ccbin {} -E -x cu /dev/null\n"
                  "\tRESULT_VARIABLE nvcc_status OUTPUT_QUIET ERROR_QUIET)",
                  file.text(call.written()->arguments[1].span))));
  return edits;
}

// Removes the -ccbin flags that name the compiler of a failed compile.
Edits remove_ccbin(const Project& project, const Compile& compile, const std::string& missing) {
  Edits edits;
  for (const Flag& flag : flags_of(compile.arguments)) {
    if (flag.name() != "compiler-bindir") continue;
    const std::string value = flag.value.empty() ? flag.option : flag.value;
    for (const OriginChain& origin : project.origins(compile, value)) {
      if (origin.empty() || !origin.front().literal) continue;
      std::ranges::move(
          where_unusable(project, origin.front().call, missing, remove_flag(origin.front())),
          std::back_inserter(edits));
    }
  }
  return edits;
}

void point_at_variable(const Project& project, const std::string& missing, Diagnosis& diagnosis) {
  for (const char* variable :
       {"CMAKE_CUDA_HOST_COMPILER", "CUDA_HOST_COMPILER", "CMAKE_CXX_COMPILER"}) {
    for (const Call* call : own_assignments(project, variable)) {
      if (!diagnosis.place.file.empty()) continue;
      diagnosis.place = place_of(argument_of(*call, 1));
      if (!os::contains(variable, "HOST")) continue;
      const Edits edits = where_unusable(project, call, missing, remove_call(*call));
      diagnosis.add_fix("leave the choice of the host compiler to nvcc",
                        {edits.empty() ? remove_if_rejected(project, *call) : edits});
    }
  }
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnosis diagnosis;
  diagnosis.explains = context.messages(Problem::unsupported_host_compiler);
  diagnosis.message =
      fmt::format("CUDA {} does not accept this host compiler", project.tools().cuda_version);
  std::string absent;
  for (const Message& message : project.messages()) {
    const std::string missing = missing_compiler(project, message);
    if (!missing.empty()) {
      diagnosis.message = fmt::format("the host compiler {} does not exist", missing);
      absent = missing;
    }
    const bool is_consequence = !diagnosis.explains.empty() &&
                                os::contains(message.text, "Failed to preprocess host compiler");
    if (!missing.empty() || is_consequence) diagnosis.explains.push_back(&message);
  }
  if (diagnosis.explains.empty()) return {};
  diagnosis.help =
      fmt::format("configure a new build directory with CMAKE_CUDA_HOST_COMPILER set to {}",
                  supported_compilers(project));

  const Call* first_use = project.enabled_by(*project.trace().calls().back().directory, "CUDA");
  point_at_variable(project, absent, diagnosis);
  if (const Compile* compile = project.compile_of(*diagnosis.explains.front())) {
    for (const OriginChain& origin : origins_of_option(project, *compile, "compiler-bindir"))
      diagnosis.point_at(origin);
    diagnosis.add_fix("remove -ccbin, and leave the choice to CMake",
                      {remove_ccbin(project, *compile, absent)});
    if (!first_use)
      first_use = find_package_before(project, "CUDA", project.trace().calls().back());
  }
  if (first_use && diagnosis.place.file.empty()) diagnosis.place = place_of(*first_use);
  diagnosis.relate(first_use, "CUDA is set up here");
  if (!project.configured()) diagnosis.explains = context.messages([](auto&) { return true; });
  return {diagnosis};
}

Likelihood recognise(const Message& message) {
  return certain_if(message.problem == Problem::unsupported_host_compiler);
}

}  // namespace

extern constexpr Rule rule{
    .name = "unsupported-host-compiler",
    .summary = "The toolkit rejects the host compiler's version",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::unsupported_host_compiler
