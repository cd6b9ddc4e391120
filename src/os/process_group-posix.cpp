#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "os/error.h"
#include "os/process_group.h"
#include "os/spawn-posix.h"

namespace cuweld::os {
namespace {

[[noreturn]] void stand_guard(const Descriptor& lifeline, const std::filesystem::path& folder) {
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  char unused = 0;
  while (read(lifeline.get(), &unused, 1) < 0) {
  }
  // The guard is in the group, so the signal that cannot be ignored must come last.
  kill(0, SIGTERM);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  kill(0, SIGKILL);
  _exit(1);
}

// Reads what has come. Returns false if nothing did for a while.
bool read_streams(std::array<pollfd, 2>& streams, Captured& captured) {
  constexpr int milliseconds = 25;  // On a full machine, each waking takes a core from a compiler.
  if (poll(streams.data(), streams.size(), milliseconds) <= 0) return false;
  std::array<char, 16384> buffer;
  for (pollfd& stream : streams) {
    if (stream.revents == 0) continue;
    const ssize_t count = read(stream.fd, buffer.data(), buffer.size());
    std::string& text = &stream == streams.data() ? captured.out : captured.err;
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
    if (count <= 0) stream.fd = -1;
  }
  return true;
}

}  // namespace

ProcessGroup::ProcessGroup() {
  Pipe lifeline;
  guard_ = fork();
  if (guard_ < 0) throw Error("cannot start a process");
  setpgid(guard_, 0);  // On both sides of the fork, as either may run first.
  if (guard_ == 0) {
    lifeline.write_end.close();
    stand_guard(lifeline.read_end, folder());
  }
  lifeline_ = lifeline.write_end.release();
}

ProcessGroup::~ProcessGroup() {
  const pid_t ended = spares_background_work_ ? guard_ : -guard_;
  kill(ended, SIGKILL);
  while (waitpid(ended, nullptr, 0) > 0) {
  }
  close(lifeline_);
}

std::optional<Captured> ProcessGroup::run(const Command& command,
                                          const std::function<bool()>& is_wanted) const {
  Pipe out;
  Pipe err;
  const pid_t child = spawn(command, out.write_end, err.write_end, guard_);
  out.write_end.close();
  err.write_end.close();

  Captured captured;
  std::array<pollfd, 2> streams = {{{out.read_end.get(), POLLIN}, {err.read_end.get(), POLLIN}}};
  int status = 0;
  for (bool ended = false;;) {
    if (interrupted()) throw Interrupted();
    if (!ended && is_wanted && !is_wanted()) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      return std::nullopt;
    }
    // A daemon that the child leaves behind may hold the pipes open for good.
    const bool are_closed = streams[0].fd < 0 && streams[1].fd < 0;
    if (!are_closed && read_streams(streams, captured)) continue;
    if (ended) break;
    const pid_t reaped = waitpid(child, &status, are_closed ? 0 : WNOHANG);
    if (reaped < 0) throw Error("lost track of " + command.arguments[0]);
    ended = reaped == child;
  }
  captured.was_killed = WIFSIGNALED(status);
  captured.status = status_of(status);
  return captured;
}

}  // namespace cuweld::os
