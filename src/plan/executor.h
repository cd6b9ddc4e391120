// Where a plan's steps run.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/process_group.h"
#include "plan/slots.h"

namespace cuweld::plan {

// A heavy step that any machine with the same toolkit could run. It reads only `inputs` and
// `toolkit_files`, and only `outputs` are wanted of it. All paths here are absolute.
struct RemoteStep {
  // Its program is in the toolkit. Its directory is the scratch folder, or does not matter. Another
  // machine sets the variables that it names, and of this process's, those that the toolkit reads.
  os::Command command;

  std::filesystem::path toolkit;           // The folder above nvcc's.
  std::vector<std::string> toolkit_files;  // Within that, beside the program: libdevice, libnvvm.
  std::vector<std::string> inputs;         // In the process group's scratch folder.
  std::vector<std::string> outputs;        // Likewise.

  // The working directory, if the tool writes its name into an output and reads nothing from it.
  std::string recorded_directory;
};

// Runs steps on this machine. Both ways to run one may be called from any thread, and keep the
// contract of ProcessGroup::run().
class Executor {
 public:
  using Wanted = std::function<bool()>;

  virtual ~Executor() = default;

  // For the graph whose tasks call this executor.
  virtual std::unique_ptr<Slots> slots() { return std::make_unique<MachineSlots>(); }

  virtual std::optional<os::Captured> run_here(const os::ProcessGroup& group,
                                               const os::Command& command,
                                               const Wanted& is_wanted) {
    return group.run(command, is_wanted);
  }

  // Wherever it runs, its result and its outputs are those that run_here() would give.
  virtual std::optional<os::Captured> run_anywhere(const os::ProcessGroup& group,
                                                   const RemoteStep& errand,
                                                   const Wanted& is_wanted) {
    return run_here(group, errand.command, is_wanted);
  }
};

}  // namespace cuweld::plan
