#include "repair/prediction.h"

#include <algorithm>

#include "listfile/condition.h"
#include "os/text.h"

namespace cuweld::repair {

bool Predictor::is_at_risk(const Settings& settings) {
  return sees_changes(settings) &&
         std::ranges::any_of(statements_.all(), [&](const Statement& each) {
           return each.ran && each.command->name != "message" && is_skipped(each, settings);
         });
}

project::LineSet Predictor::executed_lines(const Settings& settings) {
  project::LineSet lines = project_.executed_lines();
  for (const Statement& each : statements_.all()) {
    if (!each.ran || !is_skipped(each, settings)) continue;
    lines.erase({each.file->path().lexically_relative(project_.run().source), each.command->line});
  }
  return lines;
}

// Whether the commands that these settings would execute differ after the changes.
bool Predictor::sees_changes(const Settings& settings) {
  std::map<std::string_view, int> surplus;
  for (const Statement& each : statements_.all()) {
    const listfile::Command& command = *each.command;
    if (!each.changed || os::is_one_of(command.name, {"else", "endif"}) ||
        is_skipped(each, settings))
      continue;
    // A test that the settings decide shows only in which commands are skipped.
    if (os::is_one_of(command.name, {"if", "elseif"}) &&
        solver_.result_under(settings, listfile::parse_expression(command.arguments)).has_value()) {
      continue;
    }
    surplus[each.file->text(command.span)] += each.is_after_edit ? 1 : -1;
  }
  return std::ranges::any_of(surplus, [](const auto& entry) { return entry.second != 0; });
}

bool Predictor::is_skipped(const Statement& statement, const Settings& settings) {
  // The initial `false` also ends a recursion.
  const auto [known, is_new] = skipped_[settings].try_emplace(&statement, false);
  if (!is_new) return known->second;
  const listfile::File& file = *statement.file;
  const auto result_of = [&](const listfile::Condition& condition) {
    return solver_.result_under(settings, listfile::parse_expression(condition.test->arguments));
  };
  const auto conditions = listfile::conditions_of(file, *statement.command);
  const auto is_violated = [&](const auto& each) { return result_of(each) == !each.holds; };
  const auto is_taken = [&](const listfile::Command* exit) {
    return std::ranges::all_of(listfile::conditions_of(file, *exit), [&](const auto& each) {
      return os::has(conditions, each) || result_of(each) == each.holds;
    });
  };
  const std::vector<const Statement*> callers = statements_.callers(statement);
  const auto is_caller_skipped = [&](const Statement* each) { return is_skipped(*each, settings); };
  return known->second =
             std::ranges::any_of(conditions, is_violated) ||
             std::ranges::any_of(listfile::exits_before(file, *statement.command), is_taken) ||
             (!callers.empty() && std::ranges::all_of(callers, is_caller_skipped));
}

}  // namespace cuweld::repair
