#pragma once

#include <filesystem>
#include <memory>

#include "plan/executor.h"
#include "sharing/daemon.h"
#include "sharing/protocol.h"
#include "sharing/settings.h"

namespace cuweld::sharing {

// Talks to the Ray cluster through the bridge, a daemon in python/cuweld_ray. It is thread-safe.
// Every method throws os::Error if the bridge fails. The cluster's own faults come in the replies.
class ClusterClient {
 public:
  explicit ClusterClient(ClusterSettings settings);

  const ClusterSettings& settings() const { return settings_; }

  // A new bridge takes a second or two to connect.
  ClusterReply status(const os::StopCondition& give_up = {}) const;

  // Has each worker run a step that has no inputs or outputs.
  ClusterReply run_on_every_worker(const os::Command& command, const plan::RemoteStep& step) const;

  // Starts a step. Closing the socket cancels it.
  std::unique_ptr<os::Socket> send(const os::Command& command, const plan::RemoteStep& step,
                                   const std::filesystem::path& scratch) const;
  ClusterReply reply_on(const os::Socket& socket, const os::StopCondition& give_up = {}) const;

  os::Error error_for(const ServiceError& fault) const;

 private:
  std::unique_ptr<os::Socket> open(const ClusterRequest& request) const;
  ClusterReply ask(const ClusterRequest& request, const os::StopCondition& give_up) const;

  ClusterSettings settings_;
  Daemon daemon_;
};

}  // namespace cuweld::sharing
