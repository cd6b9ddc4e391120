// nvcc's plan for a link.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "arch/version.h"
#include "nvcc/nvlink_command.h"
#include "os/process_group.h"

namespace cuweld::launcher {

//   compiles of any sources ── nvlink, for each architecture ── fatbinary ── stub ── host link
struct LinkPlan {
  using Words = std::vector<std::string>;

  // Asks nvcc, with the group's folder for temporary files. Throws UnsupportedCommand for a plan
  // with no device link in it.
  LinkPlan(const Words& command, const os::ProcessGroup& group);

  std::map<std::string, std::string> environment;
  std::string messages;
  bool has_threads = false;  // With which nvcc has an exit status of its own.

  std::vector<Words> before;
  std::vector<nvcc::NvlinkCommand> links;  // They differ only in architecture and output.
  std::vector<Words> after;

  // The toolkit's release, if it is a known one. Only the compile of link.stub tells.
  std::optional<arch::Version> release() const;
};

}  // namespace cuweld::launcher
