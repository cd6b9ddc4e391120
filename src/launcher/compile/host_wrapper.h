// The host compile behind a wrapper, such as mpicxx, Spack's or Nix's.
//
// The wrapper runs as nvcc would run it. The compiler that it starts is intercepted, and cached by
// its real command and preprocessed input. So the wrapper's own steps are never skipped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/ledger.h"
#include "os/interception.h"

namespace cuweld::launcher {

// For the wrapper's environment. `driver` is the compiler that it has been seen to start.
os::Variables host_wrapper_variables(const std::string& wrapper, const std::string& driver,
                                     const std::string& scratch);

// The scratch folder of the launcher that runs such a wrapper, if we are below one.
std::optional<std::string> scratch_of_host_wrapper();

// Does the compiler's command, and returns its status. Throws UnsupportedCommand, having written
// nothing, for any but a compile of cudafe++'s output.
int compile_behind_wrapper(const std::vector<std::string>& command, const std::string& scratch,
                           Ledger& ledger);

}  // namespace cuweld::launcher
