#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "remote/backend.h"

namespace cuweld::remote {

// Writes entries in the background, in the order in which they came. It is thread-safe.
class Uploader {
 public:
  explicit Uploader(Backend& backend);

  void add(std::vector<cache::Packed> entries);

  // Writes a tiny entry at once. A compile ends before its own uploads do, so this is how it
  // learns that the server refuses them.
  void probe();

  void await_all();
  bool is_idle();

  // The latest fault since the last call.
  sharing::ServiceError take_fault();

 private:
  void work(const std::stop_token& stop);
  bool try_write(const cache::Packed& entry);

  Backend& backend_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<cache::Packed> queue_;  // The first entry stays there while it is being written.
  std::uint64_t queued_bytes_ = 0;
  sharing::ServiceError fault_;
  std::jthread thread_;
};

}  // namespace cuweld::remote
