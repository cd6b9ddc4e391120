#pragma once

#include <string>
#include <vector>

#include "launcher/link/context.h"
#include "launcher/link/inputs.h"

namespace cuweld::launcher {

// What the nvlink commands of nvcc's plan print and write.
struct LinkOutput {
  StepResult result;
  std::vector<std::string> cubins;  // For each architecture.
  std::string registrations;
};

// Runs those commands, side by side, or takes their outputs from the cache.
LinkOutput link_as_one(const LinkInputs& inputs, const LinkContext& context);

}  // namespace cuweld::launcher
