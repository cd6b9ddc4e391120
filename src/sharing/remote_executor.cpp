#include "sharing/remote_executor.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/capacity.h"
#include "os/shared_files.h"
#include "os/text.h"
#include "sharing/seats.h"
#include "sharing/stopwatch.h"

namespace cuweld::sharing {
namespace {

// In timeouts: how long an errand may be away before it is started at home too.
constexpr int head_start = 25;

class BoundlessSlots : public plan::Slots {
 public:
  bool try_take(int /*running*/) override { return true; }
  void give_back() override {}
};

plan::Executor::Wanted minding_interrupts(const plan::Executor::Wanted& is_wanted) {
  return [&is_wanted] {
    if (os::interrupted()) throw os::Interrupted();
    return !is_wanted || is_wanted();
  };
}

std::string tool_of(const plan::RemoteStep& errand) {
  return std::filesystem::path(errand.command.arguments.at(0)).filename();
}

}  // namespace

std::unique_ptr<plan::Slots> RemoteExecutor::slots() {
  return can_keep_seats() ? std::make_unique<BoundlessSlots>() : Executor::slots();
}

std::optional<os::Captured> RemoteExecutor::run_here(const os::ProcessGroup& group,
                                                     const os::Command& command,
                                                     const Wanted& is_wanted) {
  static const int cores = std::clamp(plan::steps_that_fit_in_memory(), 1, os::usable_cores());
  if (!can_keep_seats()) return group.run(command, is_wanted);
  const Seat seat = take_seat("cores", cores, minding_interrupts(is_wanted));
  return seat ? group.run(command, is_wanted) : std::nullopt;
}

bool RemoteExecutor::is_worth_waiting() const {
  return mishaps_->wasted() < client_->settings().timing.timeout;
}

void RemoteExecutor::note_fault(const os::Error& error, Duration wasted) {
  has_met_fault_ = true;
  mishaps_->warn(error, "steps run here instead");
  mishaps_->charge(wasted);
}

void RemoteExecutor::connect() {
  mishaps_.emplace(cluster_variable, role_);
  const Stopwatch watch;
  try {
    client_.emplace(cluster_settings());
    if (!is_worth_waiting()) {
      has_met_fault_ = true;
      return;
    }
    const ClusterReply reply = client_->status([&] { return is_worth_waiting(); });
    if (reply.fault) throw client_->error_for(reply.fault);
    cpus_ = reply.cpus;
  } catch (const os::Error& error) {
    note_fault(error, watch.elapsed());
  }
}

int RemoteExecutor::cluster_cpus() {
  std::call_once(connected_, [this] { connect(); });
  return cpus_ > 0 && is_worth_waiting() ? cpus_ : 0;
}

// A tool that fails there runs here again, as the worker may be to blame.
std::optional<os::Captured> RemoteExecutor::run_anywhere(const os::ProcessGroup& group,
                                                         const plan::RemoteStep& errand,
                                                         const Wanted& is_wanted) {
  const Wanted goes_on = minding_interrupts(is_wanted);
  Attempt attempt;
  try {
    if (cluster_cpus() > 0) attempt = try_cluster(group, errand, goes_on);
  } catch (const os::Error& error) {
    note_fault(error, client_->settings().timing.timeout);
  }
  if (attempt.captured || !goes_on()) return attempt.captured;

  std::optional<os::Captured> captured = run_here(group, errand.command, is_wanted);
  if (captured && captured->status == 0 && !attempt.complaint.empty()) {
    note_fault(client_->error_for({attempt.complaint, "see to the workers' memory and disks"}), {});
  }
  return captured;
}

RemoteExecutor::Attempt RemoteExecutor::try_cluster(const os::ProcessGroup& group,
                                                    const plan::RemoteStep& errand,
                                                    const Wanted& is_wanted) {
  const Wanted keeps_waiting = [&] { return is_wanted() && is_worth_waiting(); };
  const Seat seat = take_seat(client_->settings().head.text(), cpus_, keeps_waiting);
  if (!seat) return {};
  const std::unique_ptr<os::Socket> call = client_->send(errand, group.folder());
  const Wanted is_awaited = [&] { return !call->has_news() && keeps_waiting(); };
  if (std::optional<os::Captured> captured = race(group, errand, *call, is_awaited)) {
    return {std::move(captured)};
  }
  return call->has_news() ? take_reply(errand, client_->reply_on(*call)) : Attempt();
}

// Nothing tells a long step from one that is stuck, on a frozen worker or behind other users' work.
// So one overdue errand at a time runs here too, and the first to end counts.
std::optional<os::Captured> RemoteExecutor::race(const os::ProcessGroup& group,
                                                 const plan::RemoteStep& errand,
                                                 const os::Socket& call, const Wanted& is_awaited) {
  const Duration timeout = client_->settings().timing.timeout;
  const Stopwatch there;
  while (there.elapsed() < head_start * timeout) {
    if (call.has_news(Duration(4)) || !is_awaited()) return std::nullopt;
  }
  const Seat seat = take_seat("race", 1, is_awaited);
  const Stopwatch here;
  std::optional<os::Captured> captured =
      seat ? group.run(errand.command, is_awaited) : std::nullopt;
  if (captured && there.elapsed() > 2 * here.elapsed()) {
    note_fault(
        client_->error_for({"is far slower than this machine", "see what `ray status` says"}),
        timeout);
  }
  return captured;
}

RemoteExecutor::Attempt RemoteExecutor::take_reply(const plan::RemoteStep& errand,
                                                   ClusterReply reply) {
  if (reply.is_down) throw client_->error_for(reply.fault);
  if (reply.fault) {
    note_fault(client_->error_for(reply.fault), {});
    return {};
  }
  if (reply.status != 0) {
    return {.complaint = fmt::format("has a worker on which {} fails, with status {}",
                                     tool_of(errand), reply.status)};
  }
  for (std::size_t index = 0; index < errand.outputs.size(); ++index) {
    if (!os::try_replace(errand.outputs[index], reply.outputs.at(index))) return {};
  }
  const std::scoped_lock lock(mutex_);
  ++runs_[tool_of(errand)];
  return {os::Captured{.out = std::move(reply.out), .err = std::move(reply.err)}};
}

}  // namespace cuweld::sharing
