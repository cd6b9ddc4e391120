#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "os/process_group.h"
#include "os/wait.h"

namespace cuweld::os {
namespace {

TEST(Event, StaysSetUntilEachSettingIsTaken) {
  const Event event;
  const StopCondition either = StopCondition::after(std::chrono::hours(1)) | event.when_set();
  EXPECT_FALSE(either.is_met());
  std::jthread([&] { event.set(); }).join();
  event.set();
  either.wait();
  EXPECT_TRUE(event.take());
  EXPECT_TRUE(either.is_met());
  EXPECT_TRUE(event.take());
  EXPECT_FALSE(event.take());
  EXPECT_FALSE(either.is_met());
  EXPECT_TRUE((either | StopCondition::after({})).is_met());
}

TEST(Event, IsSharedThroughAFifoWhileAnyoneHasIt) {
  const ScratchFolder folder;
  const auto fifo = folder.path() / "fifo";
  Event(fifo).set();
  const Event waiter(fifo);
  EXPECT_FALSE(waiter.when_set().is_met());
  Event(fifo).set();
  EXPECT_TRUE(waiter.take());
}

TEST(ProcessGroup, KeepsTheStreamsApartAndMeasuresTheChild) {
  const ProcessResult result =
      ProcessGroup().run({{"sh", "-c", "echo out; echo err >&2; exit 3"}}).value();
  EXPECT_EQ(std::tie(result.status, result.out, result.err), std::tuple(3, "out\n", "err\n"));
  EXPECT_GT(result.peak_memory, 100'000U);
}

TEST(ProcessGroup, ACancelledChildIsKilledEvenWithItsStreamsClosed) {
  const ProcessGroup group;
  const DirectoryWatch started(group.folder());
  const Command command = {{"sh", "-c", "exec >&- 2>&-; echo $$ >id; exec sleep 600"},
                           group.folder()};
  EXPECT_FALSE(group.run(command, started.when_set()));
  EXPECT_NE(kill(std::stoi(read_file(group.folder() / "id")), 0), 0);
}

}  // namespace
}  // namespace cuweld::os
