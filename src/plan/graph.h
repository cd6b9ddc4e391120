#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "plan/slots.h"

namespace cuweld::plan {

// A dependency graph of tasks, which runs as many at once as it gets job slots for.
class Graph {
 public:
  using Node = std::size_t;

  // Returns whether the tasks that depend on it may start.
  using Task = std::function<bool()>;

  // Of the tasks that are ready, the one that was added first starts first.
  Node add(Task task, std::vector<Node> after = {});

  // Returns when no task can go on. If one throws, no further one starts, and the exception is
  // thrown again once the rest have ended.
  void run(Slots& slots);

  // Is met once a task has thrown, so that long tasks can give up.
  os::StopCondition when_abandoned() const { return abandoned_.when_set(); }

 private:
  enum class State { waiting, running, done, stopped };

  struct Entry {
    Task task;
    std::vector<Node> after;
    State state = State::waiting;
  };

  Entry* next_ready();
  void perform(Entry& entry);

  std::vector<Entry> entries_;
  int running_ = 0;
  std::exception_ptr thrown_;
  std::mutex mutex_;
  os::Event abandoned_;
  os::Event task_ended_;
};

}  // namespace cuweld::plan
