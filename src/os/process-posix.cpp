#include "os/process.h"

#include "os/interrupt.h"
#include "os/line_collector.h"
#include "os/spawn-posix.h"

namespace cuweld::os {

Outcome run(const Command& command, const LineHandler& on_line) {
  const InterruptShield shield;
  if (interrupted()) throw Interrupted();

  Pipe output;
  const pid_t child = spawn(command, output.write_end, output.write_end);
  output.write_end.close();

  LineCollector collector(on_line);
  try {
    const auto collect = [&](int /*pipe*/, std::string_view bytes) { collector.add(bytes); };
    const int status = read_until_exit(child, {output.read_end.get()}, {}, collect)->status;
    return {.status = status, .output = collector.finish()};
  } catch (const Interrupted&) {
    stop_descendants();
    throw;
  }
}

}  // namespace cuweld::os
