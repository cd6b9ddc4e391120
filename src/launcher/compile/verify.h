// CUWELD_VERIFY: checking a compile against plain nvcc.
//
// Two runs of nvcc differ in their temporary names, and in their module ids if those are random. So
// two results are equal if their status, diagnostics, dependency file and object are the same bytes
// once both have the same temporary names and module id.
//
// Masking the names is nearly always enough to show that. But a name can decide the order of debug
// strings, and a module id may lie in compressed code. The launcher then compiles twice more, with
// no cache: given nvcc's names it must make nvcc's result, and given its own, the result under
// test.
#pragma once

#include <optional>
#include <string>

#include "launcher/compile/job.h"

namespace cuweld::launcher {

// Runs plain nvcc, which writes the job's outputs. Returns what differs, if anything.
std::optional<std::string> difference_from_nvcc(const CompileJob& job, const CompileResult& result);

}  // namespace cuweld::launcher
