// Runs errands on the cluster that CUWELD_REMOTE_EXEC names, and at home whenever that fails.
//
// A build for a cluster has far more jobs than this machine has cores, and all of them come home if
// the cluster dies. So the job slots give way to seats, which all of its launchers share: one for
// each core here, and one for each CPU there.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "cache/store.h"
#include "plan/executor.h"
#include "sharing/cluster_client.h"
#include "sharing/mishaps.h"

namespace cuweld::sharing {

// It costs nothing until it is first used. A fault of the cluster is the build's one warning.
class RemoteExecutor : public plan::Executor {
 public:
  explicit RemoteExecutor(Role role = Role::launcher) : role_(role) {}

  std::unique_ptr<plan::Slots> slots() override;
  std::optional<os::Captured> run_here(const os::ProcessGroup& group, const os::Command& command,
                                       const Wanted& is_wanted) override;
  std::optional<os::Captured> run_anywhere(const os::ProcessGroup& group,
                                           const plan::RemoteStep& errand,
                                           const Wanted& is_wanted) override;

  // Connects if need be. 0 if the cluster is of no use.
  int cluster_cpus();

  // How often each tool has run there.
  const cache::Counters& runs() const { return runs_; }
  bool has_met_fault() const { return has_met_fault_; }

 private:
  struct Attempt {
    std::optional<os::Captured> captured;  // Empty if the errand is still to be run.
    std::string complaint;                 // Of a tool that failed there.
  };

  void connect();
  bool is_worth_waiting() const;
  void note_fault(const os::Error& error, Duration wasted);
  Attempt try_cluster(const os::ProcessGroup& group, const plan::RemoteStep& errand,
                      const Wanted& is_wanted);
  std::optional<os::Captured> race(const os::ProcessGroup& group, const plan::RemoteStep& errand,
                                   const os::Socket& call, const Wanted& is_awaited);
  Attempt take_reply(const plan::RemoteStep& errand, ClusterReply reply);

  Role role_;
  std::once_flag connected_;
  std::optional<Mishaps> mishaps_;
  std::optional<ClusterClient> client_;
  int cpus_ = 0;
  std::atomic<bool> has_met_fault_ = false;
  std::mutex mutex_;
  cache::Counters runs_;
};

}  // namespace cuweld::sharing
