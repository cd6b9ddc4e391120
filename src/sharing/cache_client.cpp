#include "sharing/cache_client.h"

#include <fmt/core.h>

#include <algorithm>

#include "sharing/stopwatch.h"

namespace cuweld::sharing {
namespace {

// An entry comes in chunks, so that one short timeout fits a large entry on a slow line too.
constexpr std::uint64_t first_chunk_size = 64 << 10;

Daemon cache_daemon() {
  const std::filesystem::path program = install_prefix() / "libexec/cuweld/cuweld-remote";
  return {{.arguments = {program}}, program, {cache_variable, "CUWELD_REMOTE_IDLE="}};
}

}  // namespace

CacheClient::CacheClient(CacheSettings settings, WarningHandler warn)
    : settings_(std::move(settings)),
      warn_(std::move(warn)),
      daemon_(cache_daemon()),
      time_left_(settings_.timing.timeout) {}

os::Error CacheClient::error_for(const ServiceError& fault) const {
  return os::Error(fmt::format("the shared cache {} {}", settings_.address.text(), fault.cause),
                   fault.next_step);
}

os::Error CacheClient::timeout_error() const {
  return error_for({"does not answer in time",
                    "check that it runs; if it is only far away, raise CUWELD_REMOTE_TIMEOUT"});
}

CacheReply CacheClient::ask(const CacheRequest& request, Duration limit) {
  if (!socket_) socket_ = daemon_.connect();
  const std::string message = cache::encode(request);
  const auto deadline = os::StopCondition::after(limit);
  const auto bytes = socket_->send(message, deadline) ? socket_->receive(deadline) : std::nullopt;
  if (!bytes && deadline.is_met()) throw timeout_error();
  std::optional<CacheReply> reply = cache::decode<CacheReply>(bytes.value_or(""));
  if (!reply) throw daemon_.stopped_error();
  if (reply->fault) throw error_for(reply->fault);
  if (reply->upload_fault) warn_(error_for(reply->upload_fault));
  return std::move(*reply);
}

// A server whose misses each take just under the timeout would cost every compile seconds. So a hit
// restores the whole timeout, and a miss only an eighth of it.
std::vector<Chunk> CacheClient::read(const std::vector<cache::Key>& keys, std::uint64_t offset,
                                     std::uint64_t length) {
  const Stopwatch watch;
  std::vector<Chunk> chunks =
      ask({.keys = keys, .offset = offset, .length = length}, time_left_).chunks;
  if (chunks.size() != keys.size()) throw daemon_.stopped_error();
  const Duration timeout = settings_.timing.timeout;
  const bool is_miss = std::ranges::count(chunks, 0U, &Chunk::total_size) == std::ssize(keys);
  time_left_ = is_miss ? std::min(time_left_ - watch.elapsed() + timeout / 8, timeout) : timeout;
  return chunks;
}

std::optional<Fetched> CacheClient::complete(const cache::Key& key, Chunk first) {
  std::string& bytes = first.bytes;
  Duration round_trip = Duration::max();
  for (std::uint64_t length = 2 * first_chunk_size; bytes.size() < first.total_size;) {
    const Stopwatch watch;
    const Chunk next = std::move(read({key}, bytes.size(), length)[0]);
    if (next.total_size != first.total_size || next.bytes.empty()) return std::nullopt;
    bytes += next.bytes;
    // Only the time beyond the round trip grows with the chunk.
    const Duration taken = watch.elapsed();
    round_trip = std::min(round_trip, taken);
    if (2 * taken - round_trip < settings_.timing.timeout / 2) length *= 2;
  }
  std::optional<std::string> value = cache::unpack(key, bytes);
  if (!value) return std::nullopt;
  return Fetched{{key, std::move(bytes)}, std::move(*value)};
}

std::vector<Fetched> CacheClient::fetch(const std::vector<cache::Key>& keys) {
  std::vector<Chunk> firsts = read(keys, 0, first_chunk_size);
  std::vector<Fetched> found;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    // It is damaged only if it is so twice, as it may have been replaced between two chunks.
    Chunk& first = firsts[index];
    for (bool is_retry = false; first.total_size > 0; is_retry = true) {
      const bool is_too_large = first.total_size > largest_entry;
      if (auto entry = is_too_large ? std::nullopt : complete(keys[index], std::move(first))) {
        found.push_back(std::move(*entry));
        break;
      }
      if (is_too_large || is_retry) {
        warn_(error_for({is_too_large ? "holds an oversized entry" : "holds a damaged entry",
                         "if this comes again, see who else writes there"}));
        break;
      }
      first = std::move(read({keys[index]}, 0, first_chunk_size)[0]);
    }
  }
  return found;
}

void CacheClient::upload(std::vector<cache::Packed> entries) {
  if (std::erase_if(entries,
                    [](const auto& entry) { return entry.bytes.size() > largest_entry; })) {
    warn_(error_for({fmt::format("takes no entry of over {} MB", largest_entry >> 20)}));
  }
  std::uint64_t size = 0;
  for (const cache::Packed& entry : entries) size += entry.bytes.size();
  const Duration for_copying(size >> 16);
  ask({.kind = CacheRequest::Kind::upload, .entries = std::move(entries)},
      settings_.timing.timeout + for_copying);
}

void CacheClient::flush() { ask({.kind = CacheRequest::Kind::flush}, std::chrono::minutes(10)); }

}  // namespace cuweld::sharing
