// What steps print and how they end.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <tuple>
#include <vector>

#include "os/wait.h"

namespace cuweld::launcher {

// Of one step, or of several in a row. Only successes are cached, so the status is not stored.
struct StepResult {
  int status = 0;
  std::string out;
  std::string err;
  std::int64_t cost = 0;  // The microseconds that the steps take when run one after another.

  bool is_silent() const { return out.empty() && err.empty(); }
  void print() const;

  // As in nvcc, nothing counts after a failure. Returns whether all have succeeded so far.
  bool append(const StepResult& next);

  static auto fields(auto& self) { return std::tie(self.out, self.err, self.cost); }
};

// The results of steps that run in any order, reported as nvcc would: in the order of its plan, up
// to the first failure. So a failure cancels only the steps after it. Each index is for one thread.
class OrderedResults {
 public:
  explicit OrderedResults(std::size_t count) : results_(count), cancelled_(count) {}

  // Returns whether the step succeeded.
  bool set(std::size_t index, StepResult result);

  os::StopCondition when_cancelled(std::size_t index) const { return cancelled_[index].when_set(); }
  const std::vector<StepResult>& all() const { return results_; }

 private:
  std::vector<StepResult> results_;
  std::deque<os::Event> cancelled_;
};

}  // namespace cuweld::launcher
