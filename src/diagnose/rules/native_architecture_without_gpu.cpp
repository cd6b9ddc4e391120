#include <fmt/format.h>

#include <algorithm>

#include "diagnose/architectures.h"
#include "diagnose/mend.h"
#include "diagnose/rule.h"
#include "diagnose/versions.h"
#include "nvcc/driver.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::native_architecture_without_gpu {
namespace {

constexpr std::string_view explanation = R"(
`native` means the GPUs of the machine that builds. In a container, on a CI runner or on a cluster's
login node there are none. CMake then stops. nvcc's own `-arch=native` carries on with its oldest
architecture, which is not what was meant. A project that asks `nvidia-smi` itself is left with an
empty answer, and gives nvcc a bare `sm_`.

## Cure

Name the architectures, and let whoever builds override them:

```cmake
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
project(steps LANGUAGES CXX CUDA)
```

`cuweld fix` keeps `native` for the machines on which `nvidia-smi -L` finds a GPU.
)";

bool is_complaint(const buildlog::Message& message) {
  return (os::contains(message.text, "native") && os::contains(message.text, "GPU")) ||
         message.subject == "compute_native";
}

Diagnosis diagnose_words(const Context& context, const std::vector<project::Word>& words) {
  Diagnosis diagnosis{{
      .severity = report::Severity::warning,
      .message = "the architecture is `native`, but this machine has no GPU",
      .help = "name the architectures that the program must run on",
  }};
  const std::optional<arch::Architecture> gpu = wanted_gpu(context);
  std::vector<Edits> parts;
  for (const project::Trail& trail :
       project::origins(context.project.variables(), words, "native")) {
    if (parts.empty()) diagnosis.blame(trail);
    const bool is_flag =
        trail.front().argument && os::contains(trail.front().argument->text, "-arch");
    const std::string named = !gpu ? "all-major" : is_flag ? gpu->real_name() : gpu->text();
    parts.push_back(before(trail.front().call,
                           "execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu "
                           "OUTPUT_QUIET ERROR_QUIET)"));
    parts.push_back(only_if(context.project, "no_gpu", replace(trail.front(), named)));
  }
  offer(diagnosis,
        fmt::format("build for {} where there is no GPU",
                    gpu ? gpu->real_name() : "every major architecture"),
        parts);
  return diagnosis;
}

// What is left of an architecture that was to be detected, or nothing.
std::string_view failed_detection(const buildlog::Message& message) {
  if (message.problem != buildlog::Problem::unsupported_architecture) return {};
  const std::string_view subject = message.subject;
  if (os::contains(subject, "No CUDA devices")) return "No CUDA devices";
  return subject == "sm_" || subject == "compute_" ? subject : "";
}

Diagnosis diagnose_detection(const project::Project& project, const buildlog::Message& message,
                             const project::Compile& compile) {
  Diagnosis diagnosis{{.message = "the architecture is to be detected, but that has given none",
                       .help = "name the architectures for machines that have no GPU"},
                      {&message}};
  for (const project::Trail& trail : project::origins(
           project.variables(), architecture_words(project, compile), failed_detection(message))) {
    diagnosis.place = place_of(trail.front().literal ? trail.front() : trail.back());
    diagnosis.relate(trail, "it comes from here");
  }
  for (const project::Call* call : project.trace().calls("execute_process")) {
    if (call->own() && std::ranges::any_of(call->arguments, [](const std::string& argument) {
          return os::contains(argument, "nvidia-smi") || os::contains(argument, "device_query");
        })) {
      diagnosis.relate(place_of(*call), "this finds no GPU");
    }
  }
  if (compile.target) diagnosis.relate(*compile.target);
  return diagnosis;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  std::vector<const buildlog::Message*> complaints;
  for (const buildlog::Message& message : project.messages()) {
    if (is_complaint(message)) complaints.push_back(&message);
  }
  std::vector<Diagnosis> found;
  if (!project.configured() && !complaints.empty()) {
    found.push_back(diagnose_words(context, architecture_words(project)));
  }
  std::optional<bool> has_gpu;
  for (const project::Compile& compile : project.compiles()) {
    if (!compile.is_cuda() ||
        nvcc::Arguments(compile.arguments).last("gpu-architecture") != "native")
      continue;
    if (!has_gpu) has_gpu = !nvcc::query_driver().value_or(nvcc::Driver{}).gpus.empty();
    if (*has_gpu) break;
    found.push_back(diagnose_words(context, architecture_words(project, compile)));
  }
  for (Diagnosis& diagnosis : found) diagnosis.explains = complaints;
  for (const buildlog::Message& message : project.messages()) {
    const project::Compile* compile =
        failed_detection(message).empty() ? nullptr : project.compile_of(message);
    if (compile) found.push_back(diagnose_detection(project, message, *compile));
  }
  return found;
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  return is_complaint(message) ? Likelihood::certain : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "native-architecture-without-gpu",
      .summary = "The architecture is `native`, and the build machine has no GPU",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
      .absorbs = {"architectures-do-not-cover-gpu"},
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::native_architecture_without_gpu
