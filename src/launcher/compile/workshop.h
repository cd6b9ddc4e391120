#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "launcher/compile/recipe.h"
#include "launcher/ledger.h"
#include "launcher/scratch.h"
#include "os/process_group.h"
#include "plan/graph.h"

namespace cuweld::launcher {

// What a step said, and how long it took.
struct Account {
  Diagnostics said;
  std::int64_t cost = 0;

  static auto fields(auto& self) { return std::tie(self.said, self.cost); }
};

// Runs a recipe's steps in any order, from any thread, and reports as nvcc would: in the recipe's
// order, up to the first step that failed. So a failure cancels only the steps after it.
class Workshop {
 public:
  using Words = std::vector<std::string>;

  Workshop(const Recipe& recipe, const os::ProcessGroup& group, const plan::Graph& graph,
           Ledger& ledger);

  // Runs `words` as that step, and returns whether it succeeded. `goes_on` is asked every few
  // milliseconds, and may cancel it.
  bool run(const Step& step, const Words& words, const std::function<bool()>& goes_on = {});

  // Runs a step whose program is a wrapper, as it is written and with further variables.
  bool run_wrapper(const Step& step, const std::map<std::string, std::string>& variables);

  // Runs a command that nvcc would not have, and returns all that it prints. If it fails, no one
  // can say what nvcc would report, so it throws UnsupportedCommand.
  std::string run_helper(const std::string& name, const Words& words);

  bool is_wanted(const Step& step) const;
  Account& account(const Step& step) { return accounts_[step.index]; }
  const std::vector<Account>& accounts() const { return accounts_; }

  // A path in the scratch folder.
  std::string temporary(std::string_view name) const { return group_.folder() / name; }

  // A text with the scratch folder's name taken out of its paths, as nvcc would have written them.
  std::string without_scratch(std::string text) const;

  // The status, the diagnostics and the cost.
  Product sum_up() const;

 private:
  bool settle(const Step& step, const plan::Span& span,
              const std::optional<os::Captured>& captured);
  std::optional<os::Captured> capture(const plan::Span& what, const Step* step, const Words& words,
                                      const std::map<std::string, std::string>& settings,
                                      const std::function<bool()>& goes_on);

  const Recipe& recipe_;
  const os::ProcessGroup& group_;
  const plan::Graph& graph_;
  Ledger& ledger_;
  std::vector<Account> accounts_;
  std::vector<int> statuses_;
  std::atomic<std::size_t> first_failed_;
};

// What a child said, with its temporary files named as if the group had no folder of its own.
Diagnostics diagnostics_of(const os::Captured& captured, const os::ProcessGroup& group);

}  // namespace cuweld::launcher
