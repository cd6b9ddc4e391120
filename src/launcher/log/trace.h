// What `cuweld build` shows of the records that its launchers have logged.
#pragma once

#include <string>
#include <vector>

#include "launcher/log/record.h"

namespace cuweld::launcher {

// In the Trace Event Format, which Perfetto opens.
std::string as_trace(const std::vector<Record>& records);

// The slowest files and stages, for a terminal.
std::string describe_slowest(const std::vector<Record>& records);

// "Cache: 12 hits, 3 misses, 1 passed through to nvcc; 2 min 5 s saved"
std::string describe_hits(const std::vector<Record>& records);

}  // namespace cuweld::launcher
