#include <fmt/format.h>

#include "arch/version.h"
#include "diagnose/calls.h"
#include "diagnose/flags.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "diagnose/versions.h"
#include "nvcc/releases.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::unsupported_host_compiler {
namespace {

constexpr std::string_view explanation = R"(
nvcc parses the host compiler's standard library, so each toolkit accepts GCC, Clang and Visual Studio
only up to a certain version. A newer one stops the first compile, which is often the one with which
CMake identifies nvcc. So does one that the project names and this machine lacks.

## Cure

Install a compiler that the toolkit accepts, and name it in a fresh build folder:

```sh
cmake -B build -DCMAKE_CUDA_HOST_COMPILER=g++-12
```

FindCUDA's variable is `CUDA_HOST_COMPILER`. A newer toolkit also cures it. `cuweld doctor` says what
fits together. `-allow-unsupported-compiler` silences the check, at the risk of wrong code.
)";

std::string limits_of(const project::Tools& tools) {
  const auto version = arch::Version::parse(tools.cuda_version);
  const nvcc::Release* release = version ? nvcc::find_release(*version) : nullptr;
  return release
             ? fmt::format("GCC up to {} or Clang up to {}", release->max_gcc, release->max_clang)
             : "an older compiler";
}

// The compiler that nvcc could not start, or nothing.
std::string missing_compiler(const project::Project& project, const buildlog::Message& message) {
  const project::Compile* compile = project.compile_of(message);
  const std::size_t end = message.text.find(": No such file or directory");
  if (!compile || !compile->is_cuda() || message.tool != buildlog::Tool::build_tool ||
      end == std::string::npos) {
    return {};
  }
  return message.text.substr(0, end);
}

// Keeps a choice on the machines that have a missing compiler, and for the toolkits that may take a
// refused one.
Edits where_unusable(const project::Project& project, const project::Call* call,
                     const std::string& missing, Edits edits) {
  if (!missing.empty()) return unless_present(project, call, missing, std::move(edits));
  const auto version = arch::Version::parse(project.tools().cuda_version);
  return version ? below_toolkit(project, call, release_after(*version), std::move(edits))
                 : Edits{};
}

// Before CUDA is enabled there is no version to test, so nvcc itself is asked.
Edits unless_refused(const project::Project& project, const project::Call& call) {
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

// The -ccbin flags that name the compiler of a failed compile.
Edits remove_choice(const project::Project& project, const project::Compile& compile,
                    const std::string& missing) {
  Edits edits;
  for (const Flag& flag : flags_of(compile.arguments)) {
    if (!os::starts_with_one_of(flag.option, {"-ccbin", "--compiler-bindir"})) continue;
    const std::string value = flag.value.empty() ? flag.option : flag.value;
    for (const project::Trail& trail : project.origins(compile, value)) {
      if (trail.empty() || !trail.front().literal) continue;
      std::ranges::move(
          where_unusable(project, trail.front().call, missing, remove_flag(trail.front())),
          std::back_inserter(edits));
    }
  }
  return edits;
}

void blame_variable(const project::Project& project, const std::string& missing,
                    Diagnosis& diagnosis) {
  for (const char* variable :
       {"CMAKE_CUDA_HOST_COMPILER", "CUDA_HOST_COMPILER", "CMAKE_CXX_COMPILER"}) {
    for (const project::Call* call : own_assignments(project, variable)) {
      if (!diagnosis.place.file.empty()) continue;
      diagnosis.place = place_of(argument_of(*call, 1));
      if (!os::contains(variable, "HOST")) continue;
      const Edits edits = where_unusable(
          project, call, missing, {listfile::remove(call->script->syntax(), *call->written())});
      offer(diagnosis, "leave the choice of the host compiler to nvcc",
            {edits.empty() ? unless_refused(project, *call) : edits});
    }
  }
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  Diagnosis diagnosis;
  diagnosis.explains = context.messages(buildlog::Problem::unsupported_host_compiler);
  diagnosis.message =
      fmt::format("CUDA {} does not accept this host compiler", project.tools().cuda_version);
  std::string absent;
  for (const buildlog::Message& message : project.messages()) {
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
  diagnosis.help = fmt::format("configure afresh with CMAKE_CUDA_HOST_COMPILER set to {}",
                               limits_of(project.tools()));

  const project::Call* first_use =
      project.enabled_by(*project.trace().calls().back().directory, "CUDA");
  blame_variable(project, absent, diagnosis);
  if (const project::Compile* compile = project.compile_of(*diagnosis.explains.front())) {
    for (const char* option : {"-ccbin", "--compiler-bindir"}) {
      for (const project::Trail& trail : project.origins(*compile, option)) diagnosis.blame(trail);
    }
    offer(diagnosis, "remove -ccbin, and leave the choice to CMake",
          {remove_choice(project, *compile, absent)});
    if (!first_use) first_use = found_before(project, "CUDA", project.trace().calls().back());
  }
  if (first_use && diagnosis.place.file.empty()) diagnosis.place = place_of(*first_use);
  if (first_use) diagnosis.relate(place_of(*first_use), "CUDA is set up here");
  if (!project.configured()) {
    for (const buildlog::Message& message : project.messages())
      diagnosis.explains.push_back(&message);
  }
  return {diagnosis};
}

Likelihood recognise(const buildlog::Message& message, const std::vector<buildlog::Message>&) {
  return message.problem == buildlog::Problem::unsupported_host_compiler ? Likelihood::certain
                                                                         : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "unsupported-host-compiler",
      .summary = "The toolkit rejects the host compiler's version",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::unsupported_host_compiler
