// A compile in nvcc's place. It stops at the first of these that is unchanged:
//
//   the files              direct_mode.h, which starts no process
//   the tokens             pipeline.h, after the preprocessor
//   each step's inputs     device_side.h and host_side.h
#pragma once

#include "launcher/compile/job.h"

namespace cuweld::launcher {

// Writes the outputs, finishes the runner, and returns nvcc's exit status. If it throws, it has
// printed nothing, and nvcc can still be run.
int compile(const CompileJob& job, StepRunner& runner, bool verifies);

}  // namespace cuweld::launcher
