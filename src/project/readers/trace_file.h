#pragma once

#include <filesystem>

#include "project/trace.h"

namespace cuweld::project {

// Reads the trace (--trace-format=json-v1) that a traced configure left in `build`. Of the calls in
// CMake's own modules it keeps those that define targets or set CUDA's variables. It drops all
// calls inside try_compile(), and skips damaged lines.
Trace read_trace(const std::filesystem::path& source, const std::filesystem::path& build);

}  // namespace cuweld::project
