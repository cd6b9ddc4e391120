#include "launcher/steps/step_cache.h"

#include <algorithm>

#include "os/environment.h"

namespace cuweld::launcher {

StepCache::StepCache(const cache::Store* store) : store_(store) {
  if (store && os::environment(sharing::cache_variable)) shared_.emplace();
}

bool StepCache::look_up(const std::vector<cache::Key>& keys,
                        const std::function<bool(std::string_view)>& accepts) {
  if (!store_) return false;
  for (const cache::Key& key : keys) {
    if (const std::optional<std::string> value = store_->get(key); value && accepts(*value))
      return true;
  }
  if (!shared_) return false;
  std::vector<sharing::Fetched> found = shared_->find(keys);
  const auto accepted = std::ranges::find_if(found, accepts, &sharing::Fetched::value);
  const bool is_hit = accepted != found.end();
  const std::scoped_lock lock(mutex_);
  if (is_hit) downloaded_.push_back(std::move(accepted->packed));
  ++(is_hit ? counts_.hits : counts_.misses);
  return is_hit;
}

void StepCache::add(cache::Packed entry) {
  const std::scoped_lock lock(mutex_);
  new_entries_.push_back(std::move(entry));
}

std::vector<cache::Packed> StepCache::finish() {
  if (shared_) {
    if (!new_entries_.empty() && shared_->upload(new_entries_))
      counts_.uploads = new_entries_.size();
    shared_->close();
    counts_.faults = shared_->has_failed() ? 1 : 0;
  }
  // The new entries go last, as one may replace a downloaded entry with the same key.
  std::ranges::move(new_entries_, std::back_inserter(downloaded_));
  new_entries_.clear();
  return std::exchange(downloaded_, {});
}

}  // namespace cuweld::launcher
