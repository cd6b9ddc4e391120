#include "repair/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "diagnose/queries/cmake_calls.h"
#include "listfile/condition.h"
#include "os/text.h"
#include "repair/conditional_edits.h"

namespace cuweld::repair {
namespace {

using diagnose::Edits;
using listfile::Command;
using project::Call;
using Tests = std::vector<std::string>;

std::string written_test(const listfile::File& file, const listfile::Condition& condition) {
  const std::string test = listfile::test_of(file, *condition.test);
  return condition.holds ? test : listfile::negation_of(test);
}

void add_once(Tests& tests, std::string test) {
  if (!os::has(tests, test)) tests.push_back(std::move(test));
}

// The tests around a call and its callers, outermost first. For an elseif() branch, the failed
// tests before it are left out.
Tests tests_around(const Call* call) {
  if (!call) return {};
  Tests tests = tests_around(call->caller);
  if (!call->own() || !call->written()) return tests;
  const listfile::File& file = call->script->syntax();
  const auto conditions = listfile::conditions_of(file, *call->written());
  for (const listfile::Condition& each : conditions) {
    const bool is_passed_over =
        !each.holds && std::ranges::any_of(conditions, [&](const auto& other) {
          return other.holds && other.test->depth == each.test->depth;
        });
    if (!is_passed_over) add_once(tests, written_test(file, each));
  }
  return tests;
}

bool mentions_toolkit(std::string_view code) {
  const std::string text = os::upper_case(std::string(code));
  return text == " CUDA" || project::find_token(text, ".CU") ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{
                 "CUDA::", "${CUDA_", "${CUDATOOLKIT_", "${CMAKE_CUDA_TOOLKIT", "LANGUAGE CUDA",
                 "(CUDA)", "(CUDA REQUIRED", "(CUDATOOLKIT REQUIRED"},
             [&](std::string_view part) { return os::contains(text, part); });
}

// The calls that would fail on a machine without a toolkit or, if there are none, those that use
// one.
std::vector<const Call*> toolkit_users(const project::Project& project) {
  std::vector<const Call*> requiring;
  std::vector<const Call*> mentioning;
  for (const Call& call : project.trace().calls()) {
    if (diagnose::requires_toolkit(call)) requiring.push_back(&call);
    if (call.own() && call.written() &&
        !os::is_one_of(call.command,
                       {"if", "elseif", "message", "find_package", "check_language", "file"}) &&
        mentions_toolkit(call.script->syntax().text(call.written()->span))) {
      mentioning.push_back(&call);
    }
  }
  return requiring.empty() ? mentioning : requiring;
}

// A command that runs whenever an edit's code does. Null if the file has none.
const Command* neighbour_of(const listfile::File& file, const listfile::Edit& edit) {
  const std::vector<Command>& commands = file.commands();
  auto next = std::ranges::find_if(
      commands, [&](const Command& each) { return each.span.end > edit.span.begin; });
  if (next != commands.end() && !os::starts_with_one_of(next->name, {"else", "end"})) return &*next;
  if (next == commands.begin()) return nullptr;
  // The last command of the body, or the opener of the block that ends it.
  const int depth = (--next)->depth;
  while (next != commands.begin() &&
         (next->depth > depth || os::starts_with_one_of(next->name, {"else", "end"}))) {
    --next;
  }
  return &*next;
}

// The first execution of that command, or null.
const Call* call_beside(const project::Project& project, const listfile::Edit& edit) {
  const listfile::File* file = diagnose::listfile_at(project, edit.file);
  const Command* neighbour = file ? neighbour_of(*file, edit) : nullptr;
  if (!neighbour) return nullptr;
  for (const Call* call : project.trace().calls(neighbour->name)) {
    if (call->script->path() == edit.file && call->line == neighbour->line) return call;
  }
  return nullptr;
}

bool has_run(const project::Project& project, const project::LineSet& lines,
             const project::Script& script, int line) {
  return lines.contains({script.path().lexically_relative(project.run().source), line});
}

// The first call in each branch of an if() that ran, outside functions.
std::vector<const Call*> branches_taken(const project::Project& project) {
  std::vector<const Call*> first_calls;
  for (const Call& call : project.trace().calls()) {
    const Command* command =
        call.own() && !diagnose::is_in_function(call) ? call.written() : nullptr;
    if (command && command->depth > 0 && command[-1].depth < command->depth &&
        os::is_one_of(command[-1].name, {"if", "elseif", "else"})) {
      first_calls.push_back(&call);
    }
  }
  return first_calls;
}

// The tests of the one if() block whose branch a call begins.
Tests own_tests(const Call& first) {
  const listfile::File& file = first.script->syntax();
  const Command& opener = first.written()[-1];
  if (opener.name != "else") return {listfile::test_of(file, opener)};
  Tests tests;
  for (const listfile::Condition& each : listfile::conditions_of(file, *first.written())) {
    if (each.test->depth == opener.depth) tests.push_back(written_test(file, each));
  }
  return tests;
}

// Picks the branch with the shortest test, and then the one that is closest to the edits.
const Call* best_branch(const std::vector<const Call*>& first_calls, const Edits& edits) {
  const auto rank = [&](const Call* first) {
    const listfile::File& file = first->script->syntax();
    bool shares_subject = false;
    for (const Command* each = first->written(); each->depth >= first->written()->depth; ++each) {
      shares_subject =
          shares_subject ||
          (!each->arguments.empty() && std::ranges::any_of(edits, [&](const auto& edit) {
            return os::contains(edit.text, "(" + each->arguments[0].text + " ");
          }));
    }
    return std::tuple(os::split(listfile::conjunction_of(own_tests(*first)), " ").size(),
                      file.path() != edits.back().file, !shares_subject);
  };
  return first_calls.empty() ? nullptr : *std::ranges::min_element(first_calls, {}, rank);
}

// A test that holds unless the project is configured with these settings.
std::string test_against(const Configuration& configuration) {
  Tests tests;
  for (const auto& [name, value] : configuration.settings) {
    constexpr std::string_view hidden = "CMAKE_DISABLE_FIND_PACKAGE_";
    if (name.starts_with(hidden)) {
      tests.push_back(fmt::format("NOT {}_FOUND", name.substr(hidden.size())));
    } else if (os::is_one_of(value, {"ON", "OFF", "NOTFOUND"})) {
      tests.push_back(value == "ON" ? name : "NOT " + name);
    } else {
      tests.push_back(fmt::format("{} STREQUAL \"{}\"", name, value));
    }
  }
  return listfile::negation_of(listfile::conjunction_of(tests));
}

// Adds each way to guard some edits, together with the unguarded ones.
void add_placements(std::vector<Edits>& placements, const project::Project& project,
                    const Edits& guarded, const Edits& unguarded, const Guard& guard) {
  for (Edits placement :
       {moved_into_branch(project, guarded, guard), wrapped_in_test(project, guarded, guard)}) {
    if (placement.empty()) continue;
    placement.insert(placement.begin(), unguarded.begin(), unguarded.end());
    if (!os::has(placements, placement)) placements.push_back(std::move(placement));
  }
}

}  // namespace

std::vector<Edits> under_toolkit_condition(const project::Project& project, const Edits& edits) {
  const auto is_new_use = [&](const listfile::Edit& edit) {
    const listfile::File* file = diagnose::listfile_at(project, edit.file);
    return file && mentions_toolkit(edit.text) && !mentions_toolkit(file->text(edit.span));
  };
  const std::vector<const Call*> users = toolkit_users(project);
  if (users.empty() || std::ranges::none_of(edits, is_new_use)) return {};
  Tests common = tests_around(users.front());
  for (const Call* user : users) {
    const Tests around = tests_around(user);
    std::erase_if(common, [&](const std::string& test) { return !os::has(around, test); });
  }

  // An edit that already has a condition is left to ConfigurationChecker, because that condition
  // may imply these.
  Edits guarded;
  Edits unguarded;
  Tests missing;
  for (const listfile::Edit& edit : edits) {
    const Call* call = call_beside(project, edit);
    const Tests around = tests_around(call);
    const bool needs_guard =
        call && call->written() && around.size() < common.size() &&
        std::ranges::all_of(
            around, [&](auto& each) { return os::has(common, each); }) &&
        listfile::exits_before(call->script->syntax(), *call->written()).empty();
    (needs_guard ? guarded : unguarded).push_back(edit);
    for (const std::string& test : needs_guard ? common : Tests{}) {
      if (!os::has(around, test)) add_once(missing, test);
    }
  }
  if (guarded.empty()) return {};
  std::vector<const Call*> branches = branches_taken(project);
  std::erase_if(branches, [&](const Call* first) { return tests_around(first) != common; });
  std::vector<Edits> placements;
  add_placements(placements, project, guarded, unguarded,
                 {listfile::conjunction_of(missing), best_branch(branches, guarded)});
  return placements;
}

std::vector<Edits> excluding_configurations(const project::Project& project, const Edits& edits,
                                            const std::vector<Effect>& excluded) {
  const auto runs_in_one = [&](const Call* call) {
    return !call || std::ranges::any_of(excluded, [&](const Effect& each) {
      return has_run(project, each.ran, *call->script, call->line);
    });
  };
  Edits guarded;
  Edits unguarded;
  for (const listfile::Edit& edit : edits) {
    (runs_in_one(call_beside(project, edit)) ? guarded : unguarded).push_back(edit);
  }
  if (guarded.empty()) return {};

  Tests of_branches;
  Tests of_settings;
  const Call* common_branch = nullptr;
  for (const Effect& other : excluded) {
    std::vector<const Call*> skipped = branches_taken(project);
    std::erase_if(skipped, [&](const Call* first) {
      const Command* block = first->script->syntax().opener_of(*first->written());
      return has_run(project, other.ran, *first->script, first->line) ||
             !has_run(project, other.ran, *first->script, block->line);
    });
    const Call* branch = best_branch(skipped, guarded);
    if (branch && !runs_in_one(branch)) common_branch = branch;
    const std::string against = test_against(other.configuration);
    for (const std::string& test : branch ? own_tests(*branch) : Tests{against})
      add_once(of_branches, test);
    add_once(of_settings, against);
  }
  std::vector<Edits> placements;
  add_placements(placements, project, guarded, unguarded,
                 {listfile::conjunction_of(of_branches), common_branch});
  add_placements(placements, project, guarded, unguarded, {listfile::conjunction_of(of_settings)});
  return placements;
}

}  // namespace cuweld::repair
