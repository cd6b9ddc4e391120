// What the ways of running a child share.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>

#include "os/descriptor-posix.h"
#include "os/process.h"
#include "os/wait.h"

namespace cuweld::os {

// Neither end is inherited by a program that is started.
struct Pipe {
  Pipe();

  Descriptor read_end;
  Descriptor write_end;

 private:
  explicit Pipe(std::array<int, 2> ends) : read_end(ends[0]), write_end(ends[1]) {}
};

// Starts a command with nothing on its standard input, in a process group or else in ours.
pid_t spawn(const Command& command, const Descriptor& out, const Descriptor& err, pid_t group = 0);

// Starts a command that is to outlive this process: in a session of its own, with no other streams.
void spawn_detached(const Command& command, const Descriptor& in, const Descriptor& out);

// Our children, and theirs in turn.
std::vector<pid_t> descendants();

// Becomes readable at an interrupt. It is negative until the first InterruptShield is made.
int interrupt_descriptor();

struct ChildExit {
  int status = 0;  // As a shell would report it.
  bool was_killed = false;
  std::uint64_t peak_memory = 0;
};

// Hands on what a child writes to those pipes, and reaps it. If `cancel` is met first, the child is
// killed and the result is empty.
std::optional<ChildExit> read_until_exit(
    pid_t child, const std::vector<int>& pipes, const StopCondition& cancel,
    const std::function<void(int pipe, std::string_view bytes)>& on_output);

}  // namespace cuweld::os
