#include "migrate/rewrite/editor.h"

#include <fmt/format.h>

#include <algorithm>

#include "os/text.h"

namespace cuweld::migrate {
namespace {

std::string joined_lines(const Code& code) { return fmt::format("{}", fmt::join(code, "\n")); }

// An insertion at either end lies outside.
bool lies_inside(listfile::Span inner, listfile::Span outer) {
  return inner.size() == 0 ? outer.begin < inner.begin && inner.end < outer.end
                           : outer.begin <= inner.begin && inner.end <= outer.end;
}

}  // namespace

void append(Code& code, const Code& more) { code.insert(code.end(), more.begin(), more.end()); }

Code block(const std::string& opening, const Code& body, const std::string& closing) {
  Code code{opening};
  for (const std::string& line : body) code.push_back("\t" + line);
  code.push_back(closing);
  return code;
}

report::Place place_of(const Statement& statement) {
  return report::place_of(
      *statement.file,
      {statement.command->span.begin, statement.command->span.begin + statement.name().size()});
}

std::string Editor::written(const Statement& statement, listfile::Span span) const {
  std::vector<listfile::Edit> inner;
  if (const auto found = edits_.find(&statement); found != edits_.end()) {
    for (listfile::Edit edit : found->second) {
      if (!lies_inside(edit.span, span)) continue;
      edit.span = {edit.span.begin - span.begin, edit.span.end - span.begin};
      inner.push_back(std::move(edit));
    }
  }
  return listfile::apply(statement.file->text(span), std::move(inner)).value();
}

std::string Editor::written(const Statement& statement, const listfile::Argument& argument) const {
  return written(statement, argument.span);
}

void Editor::add(const Statement& statement, listfile::Edit edit) {
  const bool is_moot =
      removed_.contains(&statement) && lies_inside(edit.span, statement.command->span);
  if (is_moot) return;
  std::vector<listfile::Edit>& edits = edits_[&statement];
  std::erase_if(edits, [&](const auto& earlier) { return lies_inside(earlier.span, edit.span); });
  edits.push_back(std::move(edit));
}

void Editor::replace(const Statement& statement, listfile::Span span, std::string text) {
  add(statement, {statement.file->path(), span, std::move(text)});
}

void Editor::replace(const Statement& statement, const Code& code) {
  if (code.empty()) {
    add(statement, listfile::remove(*statement.file, *statement.command));
    removed_.insert(&statement);
  } else {
    add(statement, listfile::replace(*statement.file, *statement.command, joined_lines(code)));
  }
}

void Editor::rename(const Statement& statement, std::string_view command) {
  // The command keeps its own case, whatever that of its file.
  const std::string_view old = statement.file->text(statement.command->span);
  const bool is_upper = std::isupper(static_cast<unsigned char>(old[statement.name().size() - 1]));
  const std::size_t begin = statement.command->span.begin;
  replace(statement, {begin, begin + statement.name().size()},
          is_upper ? os::upper_case(std::string(command)) : std::string(command));
}

void Editor::rename_variable(const Use& use, std::string name) {
  replace(*use.statement, use.span, std::move(name));
}

void Editor::remove(const Statement& statement, const listfile::Argument& argument) {
  add(statement, listfile::remove(*statement.file, argument));
}

void Editor::insert_before(const Statement& statement, const Code& code) {
  if (code.empty()) return;
  add(statement, listfile::insert_before(*statement.file, *statement.command, joined_lines(code)));
}

void Editor::insert_first(const Statement& statement, const Code& code) {
  if (code.empty()) return;
  insert_before(statement, code);
  std::vector<listfile::Edit>& edits = edits_[&statement];
  std::rotate(edits.begin(), edits.end() - 1, edits.end());
}

void Editor::insert_after(const Statement& statement, const Code& code) {
  if (code.empty()) return;
  add(statement, listfile::insert_after(*statement.file, *statement.command, joined_lines(code)));
}

void Editor::edit_template(listfile::Edit edit) { rewrite_.edits.push_back(std::move(edit)); }

void Editor::note(const Statement& statement, std::string text) {
  note(place_of(statement), std::move(text));
}

void Editor::note(report::Place place, std::string text) {
  rewrite_.notes.push_back({std::move(place), std::move(text)});
}

void Editor::cannot_translate(const Statement& statement, std::string what,
                              std::string manual_step) {
  rewrite_.obstacles.push_back({place_of(statement), std::move(what), std::move(manual_step)});
}

Rewrite Editor::finish(const Survey& survey) && {
  const std::deque<Statement>& all = survey.statements();
  const auto is_gone = [&](const Statement& statement) {
    return removed_.contains(&statement) && edits_[&statement].size() == 1;
  };
  // From the back, so that inner blocks go first.
  for (std::size_t i = all.size(); i-- > 0;) {
    if (all[i].name() != "if") continue;
    std::size_t end = i + 1;
    while (is_gone(all[end])) ++end;
    if (end == i + 1 || all[end].name() != "endif") continue;
    remove(all[i]);
    remove(all[end]);
  }

  for (const Statement& statement : all) {
    const auto found = edits_.find(&statement);
    if (found == edits_.end()) continue;
    std::ranges::move(found->second, std::back_inserter(rewrite_.edits));
    const bool only_ends_a_branch =
        statement.name().starts_with("end") || statement.name() == "else";
    if (!statement.ran() && !only_ends_a_branch) {
      rewrite_.unproved.push_back({place_of(statement), statement.name() + "() is rewritten"});
    }
  }
  return std::move(rewrite_);
}

}  // namespace cuweld::migrate
