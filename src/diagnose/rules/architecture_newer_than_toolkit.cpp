#include <fmt/format.h>

#include "diagnose/rule.h"
#include "diagnose/unsupported.h"
#include "nvcc/releases.h"

namespace cuweld::diagnose::rules::architecture_newer_than_toolkit {
namespace {

constexpr std::string_view explanation = R"(
nvcc knows only the GPUs that were out when it was released. For any other it stops with
"Unsupported gpu architecture".

## Cure

Install a newer toolkit, or name the architecture only for the toolkits that have it. PTX for the
newest architecture that a toolkit knows also runs on later GPUs, after the driver has compiled it.

```cmake
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 120)
endif()
```
)";

std::vector<Diagnosis> check(const Context& context) {
  return unsupported_architectures(context, Age::too_new);
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  const auto named = arch::Architecture::parse(message.subject);
  if (message.problem != buildlog::Problem::unsupported_architecture || !named)
    return Likelihood::none;
  return named->number < nvcc::releases().back().architectures.front() ? Likelihood::none
                                                                       : Likelihood::certain;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "architecture-newer-than-toolkit",
      .summary = "An architecture is newer than the toolkit",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::architecture_newer_than_toolkit
