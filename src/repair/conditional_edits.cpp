#include "repair/conditional_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "diagnose/edits/conditions.h"
#include "diagnose/queries/cmake_calls.h"
#include "listfile/branch.h"
#include "listfile/condition.h"
#include "os/text.h"

namespace cuweld::repair {
namespace {

using diagnose::Edits;
using listfile::Command;
using listfile::Edit;
using listfile::File;
using project::Call;

// For an edit that appends arguments to a command, a separate command with the same effect, so that
// the original need not be repeated in each branch. It is empty if there is none.
std::string command_for(const File& file, const Command& command, const Edit& edit) {
  const std::string added = edit.text.substr(edit.text.find_first_not_of(" \t\r\n"));
  if (command.name == "project" && added == "CUDA") return "enable_language(CUDA)";
  if (command.arguments.empty() || edit.span.begin < command.arguments.back().span.end) return {};
  const std::string_view target = file.text(command.arguments.front().span);
  if (command.name == "set_target_properties") {
    return fmt::format("set_target_properties({} PROPERTIES {})", target, added);
  }
  if (os::is_one_of(command.name, {"add_executable", "add_library"})) {
    return fmt::format("target_sources({} PRIVATE {})", target, added);
  }
  if (command.name != "target_link_libraries") return {};
  std::string keyword;
  for (const listfile::Argument& argument : command.arguments) {
    if (os::is_one_of(argument.text, {"PUBLIC", "PRIVATE", "LINK_PUBLIC", "LINK_PRIVATE"})) {
      keyword = argument.text + " ";
    }
  }
  return fmt::format("target_link_libraries({} {}{})", target, keyword, added);
}

Edit on_own_line(const File& file, const Edit& edit) {
  if (edit.span.size() > 0 || listfile::inserts_lines(file, edit)) return edit;
  const Command& command = *file.command_at(file.line_of(edit.span.begin));
  const std::string code = command_for(file, command, edit);
  return code.empty() ? edit : listfile::insert_after(file, command, code);
}

const Command& last_in_branch(const Command& first) {
  const Command* last = &first;
  while (last[1].depth >= first.depth) ++last;
  return *last;
}

// The command of a branch after which inserted lines would have the same effect, or null.
const Command* place_in_branch(const File& file, const Command& first, const Edit& insertion) {
  const Command& last = last_in_branch(first);
  const File lines({}, insertion.text);
  const bool is_in_same_body = std::ranges::none_of(file.commands(), [&](const Command& each) {
    const bool holds_it = each.span.begin < insertion.span.begin &&
                          insertion.span.begin < file.closer_of(each).span.end;
    return holds_it && (each.span.begin > first.span.begin || &file.closer_of(each) < &first);
  });
  if (!listfile::inserts_lines(file, insertion) || !is_in_same_body) return nullptr;
  const Command* place = &last;
  for (const Command& command : lines.commands()) {
    if (command.name == "enable_language") {
      // A target takes its architectures when it is added.
      const bool passes_target =
          std::any_of(file.commands().data(), &first, [&](const Command& each) {
            return each.span.begin >= insertion.span.begin && os::contains(each.name, "add_");
          });
      if (passes_target) return nullptr;
      place = &first - 1;
    } else if (os::contains(command.name, "target_")) {
      if (last.span.end < insertion.span.begin) return nullptr;
    } else if (!command.name.starts_with("find_") && !command.find("LANGUAGE") &&
               !os::is_one_of(command.name, {"if", "endif"})) {
      return nullptr;
    }
  }
  return place;
}

bool is_search(const Edit& edit) {
  const File lines({}, edit.text);
  return !lines.commands().empty() && lines.commands().front().name.starts_with("find_");
}

bool repeats_search(const Command& first, const Edit& edit) {
  const File lines({}, edit.text);
  return lines.commands().size() == 1 &&
         std::any_of(&first, &last_in_branch(first) + 1, [&](const Command& each) {
           return each.name == "find_package" && each.depth == first.depth &&
                  !each.arguments.empty() && lines.commands().front().find(each.arguments[0].text);
         });
}

bool gives_value_to(const Call& call, std::string_view variable) {
  if (call.arguments.empty()) return false;
  const std::string& subject = call.arguments[0];
  if (call.command == "find_package") return variable.starts_with(subject + "_");
  if (call.command == "check_language") return variable == "CMAKE_" + subject + "_COMPILER";
  return project::Variables::assigned_by(call) == variable ||
         (subject == variable &&
          (call.command.ends_with("option") || call.command.starts_with("find_")));
}

// The command in a file after which all the variables of a guard are set, or null.
const Command* last_definition(const project::Project& project, const File& file,
                               const Guard& guard) {
  const Call* last = nullptr;
  for (const std::string& variable : os::split(guard.test, " ()\"${}")) {
    for (const Call& call : project.trace().calls()) {
      if (guard.branch && call.index > guard.branch->index) break;
      if (!gives_value_to(call, variable)) continue;
      if (!last || call.index > last->index) last = &call;
      if (!guard.branch) break;
    }
  }
  while (last &&
         (last->script->path() != file.path() || (last->caller && last->caller->definition))) {
    last = last->caller;
  }
  return last ? file.command_at(last->line) : nullptr;
}

Edit after_definitions(const project::Project& project, const File& file, const Edit& edit,
                       const Guard& guard) {
  const Command* last = last_definition(project, file, guard);
  if (!last || last->span.end < edit.span.begin || !listfile::inserts_lines(file, edit))
    return edit;
  while (file.opener_of(*last) && file.opener_of(*last)->span.begin >= edit.span.begin) {
    last = file.opener_of(*last);
  }
  return listfile::move_after(file, edit, file.closer_of(*last));
}

}  // namespace

Edits moved_into_branch(const project::Project& project, const Edits& edits, const Guard& guard) {
  if (!guard.branch) return {};
  const File& file = guard.branch->script->syntax();
  const Command& first = *guard.branch->written();
  Edits moved;
  Edits staying;
  for (const Edit& given : edits) {
    const Edit edit = given.file == file.path() ? on_own_line(file, given) : given;
    const Command* place = edit.file == file.path() ? place_in_branch(file, first, edit) : nullptr;
    if (!place) {
      staying.push_back(edit);
    } else if (!repeats_search(first, edit)) {
      moved.push_back(listfile::move_after(file, edit, *place));
    }
  }
  if (staying.empty()) return moved;
  // An edit that is not moved may need the result of a find_*() call that is.
  if (moved.empty() || std::ranges::any_of(edits, is_search)) return {};
  const Edits wrapped = wrapped_in_test(project, staying, guard);
  if (wrapped.empty()) return {};
  moved.insert(moved.end(), wrapped.begin(), wrapped.end());
  return moved;
}

Edits wrapped_in_test(const project::Project& project, const Edits& edits, const Guard& guard) {
  Edits placed;
  for (const Edit& edit : edits) {
    const File* file = diagnose::listfile_at(project, edit.file);
    if (!file) return {};
    placed.push_back(after_definitions(project, *file, on_own_line(*file, edit), guard));
  }
  return diagnose::only_if(project, guard.test, std::move(placed));
}

}  // namespace cuweld::repair
