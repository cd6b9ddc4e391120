#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "sharing/cache_client.h"
#include "sharing/circuit_breaker.h"

namespace cuweld::sharing {

// The cache that CUWELD_REMOTE_CACHE names, as a launcher uses it, from any thread. It costs
// nothing until it is first asked. Nothing here fails: a fault is a miss, and the build's one
// warning.
class SharedCache {
 public:
  std::vector<Fetched> find(const std::vector<cache::Key>& keys);

  // Returns whether the daemon has taken them.
  bool upload(std::vector<cache::Packed> entries);

  // Tells the rest of the build how quick the server was. Call it last, and from one thread.
  void close();

  bool has_failed() const { return has_failed_; }

 private:
  void attempt(const std::function<void(CacheClient&)>& action);
  void connect();
  void give_up(const os::Error& error);

  std::mutex mutex_;
  std::optional<CircuitBreaker> breaker_;
  std::optional<CacheClient> client_;  // Empty again after a fault that ends its use.
  bool has_failed_ = false;
};

}  // namespace cuweld::sharing
