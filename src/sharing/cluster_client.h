#pragma once

#include <filesystem>
#include <memory>

#include "plan/executor.h"
#include "sharing/helper.h"
#include "sharing/protocol.h"
#include "sharing/settings.h"

namespace cuweld::sharing {

// The way to the Ray cluster, for any thread. Everything here throws os::Error if the bridge fails.
// The cluster's own faults come in the replies.
class ClusterClient {
 public:
  explicit ClusterClient(ClusterSettings settings);

  const ClusterSettings& settings() const { return settings_; }

  // A new bridge takes a second or two to connect.
  ClusterReply status(const os::Socket::KeepsWaiting& keeps_waiting = {}) const;

  // Has each worker run the errand, which has no inputs or outputs.
  ClusterReply survey(const plan::RemoteStep& errand) const;

  // The errand is cancelled when the socket ends.
  std::unique_ptr<os::Socket> send(const plan::RemoteStep& errand,
                                   const std::filesystem::path& scratch) const;
  ClusterReply reply_on(const os::Socket& socket,
                        const os::Socket::KeepsWaiting& keeps_waiting = {}) const;

  os::Error error_for(const Fault& fault) const;

 private:
  std::unique_ptr<os::Socket> open(const ClusterRequest& request) const;
  ClusterReply ask(const ClusterRequest& request,
                   const os::Socket::KeepsWaiting& keeps_waiting) const;

  ClusterSettings settings_;
  Helper helper_;
};

}  // namespace cuweld::sharing
