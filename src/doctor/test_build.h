#pragma once

#include <optional>
#include <span>

#include "doctor/machine.h"

namespace cuweld::doctor {

// What a toolkit should compile for to run on a GPU: the newest architecture whose SASS runs on it,
// or else the newest whose PTX does. Empty if the GPU is too old.
std::optional<arch::Architecture> target_for(const nvcc::Toolkit& toolkit, arch::Architecture gpu);

// Builds a program whose kernel calls a function of another file, with and without LTO, and runs it
// on each GPU that the toolkit supports. Fills in the installation's results.
void run_test_build(Installation& installation, const HostCompiler& host,
                    std::span<const arch::Gpu> gpus);

}  // namespace cuweld::doctor
