#include "sharing/shared_slot.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "os/files.h"

namespace cuweld::sharing {
namespace {

TEST(SharedSlot, NoMoreAreHeldThanThePoolHas) {
  const os::ScratchFolder folder;
  std::atomic<int> holders = 0;
  std::atomic<int> turns = 0;
  std::vector<std::jthread> launchers(8);
  for (std::jthread& launcher : launchers) {
    launcher = std::jthread([&] {
      for (int turn = 0; turn < 20; ++turn) {
        const SharedSlot slot(folder.path() / "pool", 2, {});
        if (++holders <= 2 && slot.is_held()) ++turns;
        std::this_thread::yield();
        --holders;
      }
    });
  }
  launchers.clear();
  EXPECT_EQ(turns, 160);
}

TEST(SharedSlot, AWaitCanBeGivenUp) {
  const os::ScratchFolder folder;
  const SharedSlot only(folder.path() / "pool", 1, {});
  EXPECT_FALSE(SharedSlot(folder.path() / "pool", 1, os::StopCondition::after({})).is_held());
}

}  // namespace
}  // namespace cuweld::sharing
