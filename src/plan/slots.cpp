#include "plan/slots.h"

#include <algorithm>

#include "os/capacity.h"

namespace cuweld::plan {

// One cicc takes about 600 MB.
int steps_that_fit_in_memory() { return static_cast<int>(os::free_memory() / (768 << 20)); }

bool MachineSlots::try_take(int running) {
  static const int cores = os::usable_cores();
  lacks_only_a_token_ = false;
  // A task that has only just started may not show in the load yet.
  if (!jobserver_ && (running >= cores || os::idle_cores() < 1)) return false;
  // Those that are running may not have taken their memory yet.
  if (steps_that_fit_in_memory() <= running) return false;
  sampling_interval_ = {};
  lacks_only_a_token_ = jobserver_ && !jobserver_->try_take();
  return !lacks_only_a_token_;
}

os::StopCondition MachineSlots::when_to_retry() {
  using namespace std::chrono_literals;
  if (lacks_only_a_token_) return jobserver_->when_token_is_free();
  // The kernel announces neither an idle core nor free memory, so both have to be sampled.
  sampling_interval_ = std::clamp(2 * sampling_interval_, 1ms, 32ms);
  return os::StopCondition::after(sampling_interval_);
}

void MachineSlots::give_back() {
  if (jobserver_) jobserver_->give_back();
}

}  // namespace cuweld::plan
