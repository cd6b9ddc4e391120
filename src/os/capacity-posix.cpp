#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include "os/capacity.h"

namespace cuweld::os {
namespace {

// The number after a word in one of the kernel's tables, or 0.
std::uint64_t number_after(const char* file, std::string_view label) {
  std::ifstream table(file);
  std::uint64_t number = 0;
  for (std::string word; table >> word && word != label;) {
  }
  table >> number;
  return number;
}

}  // namespace

int usable_cores() {
  cpu_set_t allowed;
  int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  int quota = 0;
  int period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return cores;
}

int idle_cores() {
  static const int cores = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  std::string average;
  int runnable = 1;  // "0.20 0.18 0.12 1/80 11206"
  std::ifstream("/proc/loadavg") >> average >> average >> average >> runnable;
  return cores - std::max(runnable - 1, 0);
}

std::uint64_t peak_memory() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

std::uint64_t free_memory() {
  std::uint64_t bytes = number_after("/proc/meminfo", "MemAvailable:") * 1024;
  if (std::uint64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    // Cached files count against the limit too, but can be dropped.
    const std::uint64_t used = number_after("/sys/fs/cgroup/memory.stat", "anon");
    bytes = std::min(bytes, limit - std::min(limit, used));
  }
  return bytes;
}

}  // namespace cuweld::os
