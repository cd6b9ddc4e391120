#include "sharing/shared_cache.h"

#include "sharing/stopwatch.h"

namespace cuweld::sharing {

void SharedCache::connect() {
  breaker_.emplace(cache_variable);
  CacheSettings settings = cache_settings();
  const auto warn = [this](const os::Error& error) {
    has_failed_ = true;
    breaker_->warn(error, "that costs only speed");
  };
  breaker_->set_limit(settings.timing.timeout);
  if (!breaker_->is_open()) client_.emplace(std::move(settings), warn);
}

void SharedCache::give_up(const os::Error& error) {
  has_failed_ = true;
  breaker_->warn(error, "the build goes on without it");
  client_.reset();
}

// A server that refuses at once wastes next to nothing, so later compiles try it again.
void SharedCache::attempt(const std::function<void(CacheClient&)>& action) {
  const std::scoped_lock lock(mutex_);
  const Stopwatch watch;
  try {
    if (!breaker_) connect();
    if (breaker_->is_open()) {
      has_failed_ = true;
      client_.reset();
    }
    if (client_) action(*client_);
  } catch (const os::Error& error) {
    breaker_->add_wasted_time(watch.elapsed() + (client_ ? client_->time_wasted() : Duration()));
    give_up(error);
  }
}

// Slow misses add up over a build, until a launcher comes along that has had none.
void SharedCache::close() {
  if (!client_) return;
  if (client_->time_wasted() > Duration()) {
    breaker_->add_wasted_time(client_->time_wasted());
    if (breaker_->is_open()) give_up(client_->timeout_error());
  } else if (!breaker_->is_open()) {
    breaker_->forget_wasted_time();
  }
}

std::vector<Fetched> SharedCache::find(const std::vector<cache::Key>& keys) {
  std::vector<Fetched> found;
  attempt([&](CacheClient& client) { found = client.fetch(keys); });
  return found;
}

bool SharedCache::upload(std::vector<cache::Packed> entries) {
  bool is_taken = false;
  attempt([&](CacheClient& client) {
    if (client.settings().is_read_only) return;
    client.upload(std::move(entries));
    is_taken = true;
  });
  return is_taken;
}

}  // namespace cuweld::sharing
