#include "sharing/cluster_client.h"

#include <fmt/core.h>

#include "nvcc/invocation.h"
#include "os/environment.h"

namespace cuweld::sharing {
namespace {

// The bridge enforces the short timeouts. This one is for a bridge that is itself stuck.
constexpr std::chrono::seconds longest_wait(40);

Daemon bridge_for(const ClusterSettings& settings) {
  if (!std::filesystem::exists(settings.python)) {
    throw os::Error(
        fmt::format("{} needs {}, which was not found", cluster_variable, settings.python.string()),
        "name a Python that has `ray[client]` in CUWELD_REMOTE_PYTHON");
  }
  const std::filesystem::path package = install_prefix() / "share/cuweld/python";
  const std::optional<std::string> others = os::environment("PYTHONPATH");
  return {{.arguments = {settings.python, "-B", "-m", "cuweld_ray", settings.address(),
                         std::to_string(settings.timing.timeout.count()),
                         std::to_string(settings.timing.idle.count()),
                         install_prefix() / "libexec/cuweld/pretend-directory.so"},
           .environment = {{"PYTHONPATH", package.string() + (others ? ':' + *others : "")}}},
          os::this_program(),
          {"RAY_"}};
}

// Variables such as PTXAS_FLAGS are left out. nvcc has already put them into the step's arguments,
// and one with such a name may belong to another program and hold a secret.
bool is_for_worker(std::string_view variable) {
  return nvcc::is_read_by_toolkit(variable) && !variable.ends_with("_FLAGS") &&
         !variable.ends_with("INCLUDES");
}

ClusterRequest request_for(ClusterRequest::Kind kind, const os::Command& command,
                           const plan::RemoteStep& step, const std::filesystem::path& scratch) {
  ClusterRequest request{.kind = kind,
                         .arguments = command.arguments,
                         .scratch = scratch,
                         .toolkit = step.toolkit,
                         .recorded_directory = step.recorded_directory,
                         .toolkit_files = step.toolkit_files,
                         .inputs = step.inputs,
                         .outputs = step.outputs};
  for (const std::string_view entry : os::whole_environment()) {
    const std::size_t end = entry.find('=');
    if (end != std::string_view::npos && is_for_worker(entry.substr(0, end)))
      request.environment.emplace_back(entry);
  }
  for (const auto& [name, value] : command.environment) {
    request.environment.push_back(fmt::format("{}={}", name, value));
  }
  return request;
}

}  // namespace

ClusterClient::ClusterClient(ClusterSettings settings)
    : settings_(std::move(settings)), daemon_(bridge_for(settings_)) {}

os::Error ClusterClient::error_for(const ServiceError& fault) const {
  return os::Error(fmt::format("the cluster {} {}", settings_.address(), fault.cause),
                   fault.next_step);
}

std::unique_ptr<os::Socket> ClusterClient::open(const ClusterRequest& request) const {
  std::unique_ptr<os::Socket> socket = daemon_.connect();
  if (!socket->send(cache::encode(request), os::StopCondition::after(longest_wait))) {
    throw daemon_.stopped_error();
  }
  return socket;
}

ClusterReply ClusterClient::reply_on(const os::Socket& socket,
                                     const os::StopCondition& give_up) const {
  const os::StopCondition stop = give_up | os::StopCondition::after(longest_wait);
  const std::optional<std::string> bytes = socket.receive(stop);
  if (!bytes && stop.is_met())
    return {.fault = {"does not answer in time", "check that it runs"}, .is_down = true};
  std::optional<ClusterReply> reply = cache::decode<ClusterReply>(bytes.value_or(""));
  if (!reply) throw daemon_.stopped_error();
  return std::move(*reply);
}

ClusterReply ClusterClient::ask(const ClusterRequest& request,
                                const os::StopCondition& give_up) const {
  const ClusterReply reply = reply_on(*open(request), give_up);
  return reply.is_stalled ? reply_on(*open(request), give_up) : reply;
}

ClusterReply ClusterClient::status(const os::StopCondition& give_up) const {
  return ask({.kind = ClusterRequest::Kind::status}, give_up);
}

ClusterReply ClusterClient::run_on_every_worker(const os::Command& command,
                                                const plan::RemoteStep& step) const {
  return ask(
      request_for(ClusterRequest::Kind::run_on_every_worker, command, step, daemon_.folder()), {});
}

std::unique_ptr<os::Socket> ClusterClient::send(const os::Command& command,
                                                const plan::RemoteStep& step,
                                                const std::filesystem::path& scratch) const {
  return open(request_for(ClusterRequest::Kind::run, command, step, scratch));
}

}  // namespace cuweld::sharing
