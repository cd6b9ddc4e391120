#include "launcher/steps/step_cache.h"

#include <algorithm>

#include "os/environment.h"
#include "os/text.h"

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

cache::Key StepCache::store_content(std::string_view bytes) {
  const cache::Key key = cache::key_of("content", os::hash(bytes));
  if (!store_ || !(store_->is_usable() || shared_)) return key;
  if (!shared_ && store_->get(key)) return key;  // Reading it shows that it is not damaged.
  if (const std::scoped_lock lock(mutex_);
      std::ranges::count(new_entries_, key, &cache::Packed::key) > 0)
    return key;
  // On PTX this saves a quarter over level 1, for a few thousandths of the time that made it.
  constexpr int compression_level = 9;
  add(cache::pack(key, bytes, compression_level));
  return key;
}

std::optional<std::vector<std::string>> StepCache::find_contents(
    const std::vector<cache::Key>& keys) {
  if (!store_) return std::nullopt;
  std::vector<std::string> contents;
  std::vector<cache::Key> missing;
  for (const cache::Key& key : keys) {
    std::optional<std::string> content = store_->get(key);
    if (!content && !os::has(missing, key)) missing.push_back(key);
    contents.push_back(std::move(content).value_or(""));
  }
  if (missing.empty()) return contents;
  std::vector<sharing::Fetched> found;
  if (shared_) found = shared_->find(missing);
  const std::scoped_lock lock(mutex_);
  const bool is_whole = found.size() == missing.size();
  if (shared_) ++(is_whole ? counts_.hits : counts_.misses);
  if (!is_whole) return std::nullopt;
  for (sharing::Fetched& each : found) {
    for (std::size_t index = 0; index < keys.size(); ++index) {
      if (keys[index] == each.packed.key) contents[index] = each.value;
    }
    downloaded_.push_back(std::move(each.packed));
  }
  return contents;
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
