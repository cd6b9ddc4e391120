#include "plan/graph.h"

#include <algorithm>
#include <thread>

namespace cuweld::plan {

Graph::Node Graph::add(Task task, std::vector<Node> after) {
  entries_.push_back({std::move(task), std::move(after)});
  return entries_.size() - 1;
}

Graph::Entry* Graph::next_ready() {
  const auto is_done = [&](Node node) { return entries_[node].state == State::done; };
  const auto ready = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.state == State::waiting && std::ranges::all_of(entry.after, is_done);
  });
  return thrown_ || ready == entries_.end() ? nullptr : &*ready;
}

void Graph::perform(Entry& entry) {
  bool goes_on = false;
  std::exception_ptr thrown;
  try {
    goes_on = entry.task();
  } catch (...) {
    thrown = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  if (thrown && !thrown_) {
    thrown_ = thrown;
    abandoned_.set();
  }
  entry.state = goes_on ? State::done : State::stopped;
  --running_;
  task_ended_.set();
}

void Graph::run(Slots& slots) {
  std::vector<std::jthread> threads;
  std::unique_lock lock(mutex_);
  int held = 1;
  for (Entry* ready = next_ready(); ready || running_ > 0; ready = next_ready()) {
    if (ready && (running_ < held || slots.try_take(running_))) {
      ready->state = State::running;
      threads.emplace_back([this, ready] { perform(*ready); });
      held = std::max(held, ++running_);
    } else if (!ready && held > running_) {
      slots.give_back();
      --held;
    } else {
      lock.unlock();
      (task_ended_.when_set() | (ready ? slots.when_to_retry() : os::StopCondition())).wait();
      task_ended_.take();
      lock.lock();
    }
  }
  for (; held > 1; --held) slots.give_back();
  if (thrown_) std::rethrow_exception(thrown_);
}

}  // namespace cuweld::plan
