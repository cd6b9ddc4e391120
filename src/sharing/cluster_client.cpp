#include "sharing/cluster_client.h"

#include <fmt/core.h>

#include "nvcc/flags.h"
#include "os/environment.h"
#include "os/interrupt.h"
#include "sharing/stopwatch.h"

namespace cuweld::sharing {
namespace {

// The bridge keeps the short timeouts. This one is for a bridge that is itself stuck.
constexpr std::chrono::seconds longest_wait(40);

Helper bridge_for(const ClusterSettings& settings) {
  if (!std::filesystem::exists(settings.python)) {
    throw os::Error(
        fmt::format("{} needs {}, which was not found", cluster_variable, settings.python.string()),
        "name a Python that has `ray[client]` in CUWELD_REMOTE_PYTHON");
  }
  const std::filesystem::path package = prefix() / "share/cuweld/python";
  const std::optional<std::string> others = os::environment("PYTHONPATH");
  return {{.arguments = {settings.python, "-B", "-m", "cuweld_ray", settings.address(),
                         std::to_string(settings.timing.timeout.count()),
                         std::to_string(settings.timing.idle.count()),
                         prefix() / "libexec/cuweld/pretend-directory.so"},
           .environment = {{"PYTHONPATH", package.string() + (others ? ':' + *others : "")}}},
          os::this_program(),
          {"RAY_"}};
}

// nvcc alone reads those that hold flags, into the step's arguments. Any of them may be another
// program's, with a secret in it.
bool is_for_worker(std::string_view variable) {
  return nvcc::is_read_by_toolkit(variable) && !variable.ends_with("_FLAGS") &&
         !variable.ends_with("INCLUDES");
}

ClusterRequest request_for(ClusterRequest::Verb verb, const plan::RemoteStep& errand,
                           const std::filesystem::path& scratch) {
  ClusterRequest request{.verb = verb,
                         .arguments = errand.command.arguments,
                         .scratch = scratch,
                         .toolkit = errand.toolkit,
                         .recorded_directory = errand.recorded_directory,
                         .toolkit_files = errand.toolkit_files,
                         .inputs = errand.inputs,
                         .outputs = errand.outputs};
  for (const std::string_view entry : os::whole_environment()) {
    const std::size_t end = entry.find('=');
    if (end != std::string_view::npos && is_for_worker(entry.substr(0, end)))
      request.environment.emplace_back(entry);
  }
  for (const auto& [name, value] : errand.command.environment) {
    request.environment.push_back(fmt::format("{}={}", name, value));
  }
  return request;
}

}  // namespace

ClusterClient::ClusterClient(ClusterSettings settings)
    : settings_(std::move(settings)), helper_(bridge_for(settings_)) {}

os::Error ClusterClient::error_for(const Fault& fault) const {
  return os::Error(fmt::format("the cluster {} {}", settings_.address(), fault.cause), fault.cure);
}

std::unique_ptr<os::Socket> ClusterClient::open(const ClusterRequest& request) const {
  std::unique_ptr<os::Socket> socket = helper_.connect();
  const Stopwatch watch;
  if (!socket->send(cache::encode(request), [&] { return watch.elapsed() < longest_wait; })) {
    throw helper_.breakdown();
  }
  return socket;
}

ClusterReply ClusterClient::reply_on(const os::Socket& socket,
                                     const os::Socket::KeepsWaiting& keeps_waiting) const {
  const Stopwatch watch;
  bool is_late = false;
  const std::optional<std::string> bytes = socket.receive([&] {
    if (os::interrupted()) throw os::Interrupted();
    is_late = watch.elapsed() >= longest_wait || (keeps_waiting && !keeps_waiting());
    return !is_late;
  });
  if (is_late) return {.fault = {"does not answer in time", "see that it runs"}, .is_down = true};
  std::optional<ClusterReply> reply = cache::decode<ClusterReply>(bytes.value_or(""));
  if (!reply) throw helper_.breakdown();
  return std::move(*reply);
}

ClusterReply ClusterClient::ask(const ClusterRequest& request,
                                const os::Socket::KeepsWaiting& keeps_waiting) const {
  const ClusterReply reply = reply_on(*open(request), keeps_waiting);
  return reply.is_stalled ? reply_on(*open(request), keeps_waiting) : reply;
}

ClusterReply ClusterClient::status(const os::Socket::KeepsWaiting& keeps_waiting) const {
  return ask({.verb = ClusterRequest::Verb::status}, keeps_waiting);
}

ClusterReply ClusterClient::survey(const plan::RemoteStep& errand) const {
  return ask(request_for(ClusterRequest::Verb::survey, errand, helper_.folder()), {});
}

std::unique_ptr<os::Socket> ClusterClient::send(const plan::RemoteStep& errand,
                                                const std::filesystem::path& scratch) const {
  return open(request_for(ClusterRequest::Verb::run, errand, scratch));
}

}  // namespace cuweld::sharing
