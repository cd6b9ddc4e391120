#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "os/files.h"
#include "os/process.h"

namespace cuweld::os {

// How a program ended, and what it wrote to each stream.
struct Captured {
  int status = 0;  // The exit status, or 128 plus the number of the fatal signal.
  bool was_killed = false;
  std::string out;
  std::string err;
};

// Child processes and a scratch folder that do not outlive this object, even if this program is
// killed outright. It forks a guard for that, so make it before any thread.
class ProcessGroup {
 public:
  ProcessGroup();
  ~ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;

  const std::filesystem::path& folder() const { return folder_.path(); }

  // Runs a command to its end, from any thread. `is_wanted` is asked many times a second: on
  // false the child is killed, and the result is empty. Throws Error if the command cannot start,
  // and Interrupted after an interrupt.
  std::optional<Captured> run(const Command& command,
                              const std::function<bool()>& is_wanted = {}) const;

  // Lets what the commands have left running in the background outlive this object.
  void spare_background_work() const { spares_background_work_ = true; }

 private:
  ScratchFolder folder_;
  mutable bool spares_background_work_ = false;
  int guard_ = 0;     // Its process id, which is also the group's.
  int lifeline_ = 0;  // A pipe that the guard reads. It closes when this program dies.
};

}  // namespace cuweld::os
