// Job slots that all launchers of one build share.
#pragma once

#include <filesystem>
#include <optional>

#include "os/session.h"
#include "os/wait.h"

namespace cuweld::sharing {

// One of a pool of slots. It is held until this object ends, or its process does.
class SharedSlot {
 public:
  // `pool` is a file name in the build's directory. Waits until one of `count` slots is free, or
  // until `give_up` is met. Throws os::Error.
  SharedSlot(const std::filesystem::path& pool, int count, const os::StopCondition& give_up);
  ~SharedSlot();

  bool is_held() const { return is_held_; }

 private:
  std::filesystem::path fifo_;  // Of the event that tells a waiting launcher of a free slot.
  std::optional<os::Locks> locks_;
  bool is_held_ = false;
};

}  // namespace cuweld::sharing
