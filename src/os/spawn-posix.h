// What the ways of running a child share.
#pragma once

#include <sys/types.h>

#include <array>

#include "os/descriptor-posix.h"
#include "os/process.h"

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

// The exit status that a shell would report for a result of waitpid().
int status_of(int wait_status);

}  // namespace cuweld::os
