#include <fmt/format.h>

#include <filesystem>

#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::toolkit_libraries_misplaced {
namespace {

constexpr std::string_view explanation = R"(
nvcc adds `cudadevrt` and `cudart_static` to each program that it links, and looks for them in the
toolkit's `lib64`. Toolkits from pip keep them in `lib`. Sources compile, and the first link by nvcc
fails, which is usually the one with which CMake identifies it.

## How to fix

Create a symlink in the toolkit's directory, and configure in a new build directory:

```sh
ln -s lib lib64
```

`cuweld doctor` gives the whole path. A project that enables CUDA with `cuweld_enable_cuda()` needs
no such symlink.
)";

// cudart_static is not tested, since projects often link that by name themselves.
bool misses_device_runtime(const Message& message) {
  return message.problem == Problem::missing_library && message.subject == "cudadevrt";
}

bool lacks_lib64(const fs::path& root) {
  std::error_code ignored;
  return exists(root / "lib/libcudadevrt.a", ignored) && !exists(root / "lib64", ignored);
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  const fs::path& root = project.tools().toolkit_root;
  if (!lacks_lib64(root)) return {};
  Diagnosis diagnosis;
  Place quoted_at;  // A compiler's message inside a CMake error follows that error.
  for (const Message& message : project.messages()) {
    if (message.tool == Tool::cmake) quoted_at = place_of(project, message);
    if (!misses_device_runtime(message)) continue;
    // The host compiler links ordinary targets, and the symlink would not help it.
    const Call* command = project.custom_command_of(message);
    if (project.configured() && !command) continue;
    diagnosis.explains.push_back(&message);
    diagnosis.relate(command ? place_of(*command) : quoted_at, "nvcc links here");
  }
  if (diagnosis.explains.empty()) return {};
  diagnosis.message =
      fmt::format("the toolkit in {} keeps its libraries where nvcc does not look", root.string());
  diagnosis.help = "run `ln -s lib lib64` in that directory, and configure a new build directory";
  return {diagnosis};
}

Likelihood recognise(const Message& message) { return likely_if(misses_device_runtime(message)); }

}  // namespace

extern constexpr Rule rule{
    .name = "toolkit-libraries-misplaced",
    .summary = "nvcc cannot find its own libraries, as in a toolkit from pip",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::toolkit_libraries_misplaced
