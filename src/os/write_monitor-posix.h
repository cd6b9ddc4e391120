// Landlock does not stop a change of mode, owner, times or extended attributes, and does not tell
// what it refused. This does both, as a seccomp supervisor of the calls that change files.
#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "os/spawn-posix.h"

namespace cuweld::os {

class WriteMonitor {
 public:
  // Watches the calling thread and all that it starts, if the kernel lets it. A change to a path
  // that is not `writable`, which is given without links, fails with EROFS.
  explicit WriteMonitor(std::function<bool(const std::filesystem::path&)> writable);
  ~WriteMonitor();

  bool is_watching() const { return is_watching_; }

  // The paths that were refused since the last call.
  std::set<std::filesystem::path> take_refused();

 private:
  void serve(std::future<int> listener);
  void answer_next(const Descriptor& listener);

  std::function<bool(const std::filesystem::path&)> writable_;
  bool is_watching_ = false;
  std::mutex mutex_;
  std::set<std::filesystem::path> refused_;
  Pipe stop_;
  std::thread thread_;
};

}  // namespace cuweld::os
