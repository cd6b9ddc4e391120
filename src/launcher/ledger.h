#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/store.h"
#include "plan/executor.h"
#include "plan/timeline.h"
#include "sharing/remote_executor.h"
#include "sharing/shared_cache.h"

namespace cuweld::launcher {

// The names of the cache's counters. Those that end in a space take a stage or a reason.
namespace counter {
constexpr const char* unchanged = "unchanged";      // Answered with no compiler started.
constexpr const char* same_tokens = "same-tokens";  // Answered after preprocessing.
constexpr const char* partly_reused = "partly-reused";
constexpr const char* compiled = "compiled";
constexpr const char* failed = "failed";
constexpr const char* link_reused = "link-reused";
constexpr const char* link_partly_reused = "link-partly-reused";
constexpr const char* linked = "linked";
constexpr const char* link_failed = "link-failed";
constexpr const char* saved_milliseconds = "saved-ms";
constexpr const char* passed = "passed ";
constexpr const char* unsplit = "unsplit ";
constexpr const char* ran = "ran ";
constexpr const char* reused = "reused ";

// Entries of the shared cache, and launches that met a fault of it or of the cluster.
constexpr const char* remote_hits = "remote-hits";
constexpr const char* remote_misses = "remote-misses";
constexpr const char* remote_uploads = "remote-uploads";
constexpr const char* remote_faults = "remote-faults";
constexpr const char* ran_remotely = "remotely-ran ";
}  // namespace counter

// One launch's dealings with the cache, and with a shared one behind it, from any thread. What it
// keeps is written only at the close, when it is known that no source was edited meanwhile.
class Ledger {
 public:
  // With no store, nothing is found or kept, and no other machine is used.
  explicit Ledger(const cache::Store* store = nullptr);

  template <typename T>
  std::optional<T> find(const cache::Key& key) const {
    return find_first<T>({key}, [](const T& /*value*/) { return true; });
  }

  // The first value under any of the keys that `fits` accepts. Prefer it to several calls of
  // find(), and wherever a value may be stale: a shared cache is asked once, after ours has failed.
  template <typename T, typename Fits>
  std::optional<T> find_first(const std::vector<cache::Key>& keys, const Fits& fits) const {
    std::optional<T> value;
    const bool is_found = seek(keys, [&](std::string_view bytes) {
      value = cache::decode<T>(bytes);
      return value && fits(*value);
    });
    return is_found ? std::move(value) : std::nullopt;
  }

  template <typename T>
  void keep(const cache::Key& key, const T& value) {
    if (!store_ || !(store_->is_usable() || shared_)) return;
    keep_packed(cache::pack(key, cache::encode(value)));
  }

  void keep_nothing();

  // What is to run the steps that were not found.
  plan::Executor& executor() { return remote_executor_ ? *remote_executor_ : local_executor_; }

  // For what is true of this machine alone. It may be null.
  const cache::Store* local_store() const { return store_; }

  void count(const std::string& counter);
  void note_run(const plan::Span& span);
  void note_reuse(std::string_view stage);
  bool has_reused() const { return has_reused_; }

  // `outcome` is a counter. `cost` is what the steps take when run one after another.
  void close(const std::string& source, const std::string& outcome, std::int64_t cost);

 private:
  bool seek(const std::vector<cache::Key>& keys,
            const std::function<bool(std::string_view)>& takes) const;
  void keep_packed(cache::Packed entry);
  void settle_with_others();

  const cache::Store* store_;
  std::unique_ptr<sharing::SharedCache> shared_;
  plan::Executor local_executor_;
  std::unique_ptr<sharing::RemoteExecutor> remote_executor_;
  std::int64_t start_ = plan::now();
  mutable std::mutex mutex_;
  std::vector<cache::Packed> entries_;
  mutable std::vector<cache::Packed> fetched_;  // To be kept here, and not uploaded again.
  mutable cache::Counters counters_;
  std::vector<plan::Span> spans_;
  bool has_reused_ = false;
};

}  // namespace cuweld::launcher
