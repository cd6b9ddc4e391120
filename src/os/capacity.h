// How much more work this machine could take on just now.
#pragma once

#include <cstdint>

namespace cuweld::os {

// The cores that this process may use, by its affinity and its container's quota.
int usable_cores();

// The rest is for the launcher, so Windows lacks it.

// The machine's cores less the threads that are running or waiting to, the caller aside.
int idle_cores();

// The largest resident set that this process has had, in bytes.
std::uint64_t peak_memory();

// The bytes that could be used without swapping or passing the container's limit.
std::uint64_t free_memory();

}  // namespace cuweld::os
