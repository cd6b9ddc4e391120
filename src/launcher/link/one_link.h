#pragma once

#include <string>
#include <vector>

#include "launcher/link/crew.h"
#include "launcher/link/material.h"

namespace cuweld::launcher {

// What nvcc's commands for nvlink say and write.
struct LinkOutput {
  Report report;
  std::vector<std::string> cubins;  // For each architecture.
  std::string registrations;
};

// Runs those commands, side by side, or takes their outputs from the cache.
LinkOutput link_as_one(const Material& material, Crew& crew);

}  // namespace cuweld::launcher
