// Asking the host compiler about itself, once for all the compiles with the same options.
#pragma once

#include "launcher/compile/host_compiler.h"
#include "launcher/compile/workshop.h"

namespace cuweld::launcher {

// `store` may be null. Throws UnsupportedCommand.
HostCompiler ask_host_compiler(const Job& job, const Recipe& recipe, Workshop& workshop,
                               const cache::Store* store);

}  // namespace cuweld::launcher
