#include "sharing/shared_slot.h"

#include "os/error.h"

namespace cuweld::sharing {

SharedSlot::SharedSlot(const std::filesystem::path& pool, int count,
                       const os::StopCondition& give_up)
    : fifo_(pool.native() + ".released"), locks_(pool) {
  const os::Event released(fifo_);
  for (;;) {
    for (int slot = 0; slot < count && !is_held_; ++slot) is_held_ = locks_->try_take(slot);
    if (is_held_) return;
    // A launcher that is killed frees its slot without setting the event.
    const auto timeout = os::StopCondition::after(std::chrono::seconds(1));
    do {
      (released.when_set() | timeout | give_up).wait();
      if (give_up.is_met()) return;
    } while (!released.take() && !timeout.is_met());
  }
}

SharedSlot::~SharedSlot() {
  locks_.reset();
  try {
    if (is_held_) os::Event(fifo_).set();
  } catch (const os::Error&) {  // NOLINT(bugprone-empty-catch): the others' timeout covers it.
  }
}

}  // namespace cuweld::sharing
