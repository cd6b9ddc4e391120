#include <fmt/format.h>

#include "diagnose/rule.h"
#include "diagnose/unsupported.h"
#include "nvcc/releases.h"

namespace cuweld::diagnose::rules::architecture_removed_from_toolkit {
namespace {

constexpr std::string_view explanation = R"(
Each major release of CUDA drops old GPUs. CUDA 12 removed Kepler (sm_35 and sm_37), and CUDA 13
removed Maxwell, Pascal and Volta (sm_50 to sm_72). nvcc stops at the first architecture that it
does not know.

## Cure

Name the old architectures only for the toolkits that have them. The version is known once CUDA is
enabled:

```cmake
set(CMAKE_CUDA_ARCHITECTURES 75 90)
project(tiles LANGUAGES CXX CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.0)
  set(CMAKE_CUDA_ARCHITECTURES 61 75 90)
endif()
```

If your GPU is one of them, keep it and use an older toolkit. `cuweld fix` never removes the
architecture of this machine's GPU, or the one that `--gpu` names.
)";

std::vector<Diagnosis> check(const Context& context) {
  return unsupported_architectures(context, Age::too_old);
}

Likelihood recognise(const buildlog::Message& message,
                     const std::vector<buildlog::Message>& /*log*/) {
  const auto named = arch::Architecture::parse(message.subject);
  if (message.problem != buildlog::Problem::unsupported_architecture || !named)
    return Likelihood::none;
  return named->number < nvcc::releases().back().architectures.front() ? Likelihood::certain
                                                                       : Likelihood::none;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "architecture-removed-from-toolkit",
      .summary = "The toolkit no longer compiles for an architecture",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::architecture_removed_from_toolkit
