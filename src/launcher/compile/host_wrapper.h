// The host compile behind a wrapper, such as mpicxx, Spack's or Nix's.
//
// The wrapper runs as nvcc would run it. The compiler that it starts is intercepted, and cached by
// its real command and preprocessed input. So the wrapper's own steps are never skipped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/steps/step_runner.h"
#include "os/interception.h"

namespace cuweld::launcher {

// For the wrapper's environment. `driver` is the compiler that it has been seen to start.
os::Variables host_wrapper_variables(const std::string& wrapper, const std::string& driver,
                                     const std::string& scratch);

// The scratch directory of the launcher that has started such a wrapper, if we run below one.
std::optional<std::string> scratch_of_host_wrapper();

// Runs the intercepted command or takes it from the cache, and returns its status. For anything but
// a compile of cudafe++'s output it throws UnsupportedCommand, and has written nothing.
int compile_behind_wrapper(Words command, const std::string& outer_scratch, StepRunner& runner);

}  // namespace cuweld::launcher
