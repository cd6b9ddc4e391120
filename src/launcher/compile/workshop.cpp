#include "launcher/compile/workshop.h"

#include "launcher/compile/errand.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

std::string architecture_of(const Step& step) {
  for (const std::string& word : step.words) {
    if (word.starts_with("-arch=")) return word.substr(6);
  }
  return step.value_of("-arch");
}

}  // namespace

Diagnostics diagnostics_of(const os::Captured& captured, const os::ProcessGroup& group) {
  return {without_folder_of(group, captured.out), without_folder_of(group, captured.err)};
}

Workshop::Workshop(const Recipe& recipe, const os::ProcessGroup& group, const plan::Graph& graph,
                   Ledger& ledger)
    : recipe_(recipe),
      group_(group),
      graph_(graph),
      ledger_(ledger),
      accounts_(recipe.steps.size()),
      statuses_(recipe.steps.size()),
      first_failed_(recipe.steps.size()) {}

std::optional<os::Captured> Workshop::capture(const plan::Span& what, const Step* step,
                                              const Words& words,
                                              const std::map<std::string, std::string>& settings,
                                              const std::function<bool()>& goes_on) {
  os::Command command{.arguments = words, .environment = settings};
  // For the tools' own temporary files. A host compiler that may be a wrapper must find the user's.
  if (!os::is_one_of(what.stage, {"host query", "host wrapper", name_of(Stage::preprocess)})) {
    command.environment.emplace("TMPDIR", group_.folder());
  }
  command.environment.insert(recipe_.environment.begin(), recipe_.environment.end());
  plan::Span span = what;
  plan::Executor& executor = ledger_.executor();
  const auto errand = step ? as_errand(recipe_, *step, command) : std::nullopt;
  std::optional<os::Captured> captured = errand ? executor.run_anywhere(group_, *errand, goes_on)
                                                : executor.run_here(group_, command, goes_on);
  span.end = plan::now();
  ledger_.note_run(span);
  // Perhaps for want of memory, which nvcc, with one step at a time, may not meet.
  if (captured && captured->was_killed) throw nvcc::UnsupportedCommand("a step that was killed");
  return captured;
}

bool Workshop::run(const Step& step, const Words& words, const std::function<bool()>& goes_on) {
  if (!is_wanted(step)) return false;
  const plan::Span span{.stage = std::string(name_of(step.stage)),
                        .detail = architecture_of(step),
                        .start = plan::now()};
  const auto is_still_wanted = [&] { return is_wanted(step) && (!goes_on || goes_on()); };
  return settle(step, span, capture(span, &step, words, {}, is_still_wanted));
}

bool Workshop::run_wrapper(const Step& step, const std::map<std::string, std::string>& variables) {
  const plan::Span span{.stage = "host wrapper", .start = plan::now()};
  const auto is_still_wanted = [&] { return is_wanted(step); };
  return is_wanted(step) &&
         settle(step, span, capture(span, &step, step.words, variables, is_still_wanted));
}

bool Workshop::settle(const Step& step, const plan::Span& span,
                      const std::optional<os::Captured>& captured) {
  if (!captured) return false;
  account(step) = {diagnostics_of(*captured, group_), plan::now() - span.start};
  statuses_[step.index] = captured->status;
  if (captured->status == 0) return true;
  for (std::size_t first = first_failed_; step.index < first;) {
    first_failed_.compare_exchange_weak(first, step.index);
  }
  return false;
}

std::string Workshop::run_helper(const std::string& name, const Words& words) {
  const os::Captured captured =
      capture({.stage = name, .start = plan::now()}, nullptr, words, {{"LC_ALL", "C"}}, {}).value();
  if (captured.status != 0) throw nvcc::UnsupportedCommand("a failure of the step `" + name + "`");
  return captured.err + captured.out;
}

bool Workshop::is_wanted(const Step& step) const {
  if (os::interrupted()) throw os::Interrupted();
  return step.index < first_failed_ && !graph_.is_abandoned();
}

std::string Workshop::without_scratch(std::string text) const {
  return without_folder_of(group_, std::move(text));
}

Product Workshop::sum_up() const {
  Product product{.said = {.err = recipe_.messages}};
  for (std::size_t index = 0; index < accounts_.size() && product.status == 0; ++index) {
    product.status = statuses_[index];
    product.said.out += accounts_[index].said.out;
    product.said.err += accounts_[index].said.err;
    product.cost += accounts_[index].cost;
  }
  return product;
}

}  // namespace cuweld::launcher
