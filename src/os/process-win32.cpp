#include <fmt/core.h>

#include <array>

#include "os/error.h"
#include "os/interrupt.h"
#include "os/line_collector.h"
#include "os/process.h"
#include "os/spawn-win32.h"
#include "os/text.h"

namespace cuweld::os {
namespace {

// An anonymous pipe cannot be waited for beside a process, so it is looked at this often, and is
// large enough that a child seldom waits for it.
constexpr DWORD poll_milliseconds = 10;
constexpr DWORD pipe_size = 1 << 20;

// Whether there was anything to take.
bool take_output(const Handle& pipe, LineCollector& collector) {
  std::array<char, 65536> buffer;
  DWORD count = 0;
  if (!PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &count, nullptr) || count == 0 ||
      !ReadFile(pipe.get(), buffer.data(), buffer.size(), &count, nullptr)) {
    return false;
  }
  collector.add({buffer.data(), count});
  return true;
}

}  // namespace

Outcome run(const Command& command, const LineHandler& on_line) {
  const InterruptShield shield;
  if (interrupted()) throw Interrupted();

  std::array<HANDLE, 2> ends = {};
  if (!CreatePipe(&ends[0], &ends[1], nullptr, pipe_size)) {
    throw Error(fmt::format("cannot make a pipe: {}", describe_error()));
  }
  const Handle read_end(ends[0]);
  Handle write_end(ends[1]);
  const Handle child = spawn(command, &write_end);
  write_end.close();

  const LineHandler without_return = [&](std::string_view line) {
    if (on_line) on_line(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  };
  LineCollector collector(without_return);
  // A server that the child leaves behind may hold the pipe open for good, so this ends at the
  // first silence after the child's exit.
  for (bool has_ended = false; !interrupted();) {
    if (take_output(read_end, collector)) continue;
    if (has_ended) break;
    has_ended = WaitForSingleObject(child.get(), poll_milliseconds) != WAIT_TIMEOUT;
  }
  if (interrupted()) {
    stop_descendants();
    throw Interrupted();
  }
  return {.status = status_of(child), .output = replace_all(collector.finish(), "\r\n", "\n")};
}

}  // namespace cuweld::os
