// A device link in nvcc's place.
//
// nvcc is asked for its plan, and every step except nvlink runs as written. nvlink's work is split
// into batches of islands (split.h) where that is safe and faster, and otherwise stays one link
// (one_link.h). Either way its results are cached, and it yields one cubin for each architecture.
#pragma once

#include "launcher/steps/step_runner.h"
#include "nvcc/command_line.h"

namespace cuweld::launcher {

enum class Splitting { none, by_cost, every_island };

struct LinkSettings {
  Splitting splitting = Splitting::by_cost;
  bool verifies = false;
};

// `line` is the parsed form of `command`. Finishes the runner, and returns nvcc's exit status. If
// it throws, it has printed nothing, and nvcc can still be run.
int link(const Words& command, const nvcc::CommandLine& line, StepRunner& runner,
         const LinkSettings& settings);

}  // namespace cuweld::launcher
