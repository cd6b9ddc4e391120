// The check of configure-failed and build-failed.
#pragma once

#include "diagnose/context.h"
#include "diagnose/diagnosis.h"
#include "os/process.h"

namespace cuweld::diagnose {

// One diagnosis for each failed step that no earlier rule explains, with the step's first error. If
// the output has no recognisable error, one diagnosis that quotes its last lines.
Diagnoses unexplained_failures(const Context& context, const os::Outcome& outcome);

}  // namespace cuweld::diagnose
