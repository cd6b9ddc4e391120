// A compile that direct mode could not answer.
//
// nvcc is asked for its plan, and every pass of the preprocessor runs. If their tokens, or the
// declarations that the file uses, have been compiled before, that is the result. Otherwise each
// further step runs, or is taken from the cache, as soon as its inputs are there and a job slot is
// free.
#pragma once

#include <string>

#include "launcher/compile/direct_mode.h"

namespace cuweld::launcher {

// The names in which the launcher's result may differ from nvcc's. It chooses any that is empty.
struct RunNames {
  std::string temporary_stem;
  std::string module_id;
  std::vector<std::string> lto_directories;
};

// With `direct`, the result is also stored for direct mode. Throws UnsupportedCommand.
CompileResult run_pipeline(const CompileJob& job, StepRunner& runner, DirectMode* direct,
                           const RunNames& names = {});

}  // namespace cuweld::launcher
