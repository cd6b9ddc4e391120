#include "migrate/listfiles/editor.h"

#include <algorithm>

#include "os/text.h"

namespace cuweld::migrate {
namespace {

// An insertion at either end of the outer span counts as outside it.
bool is_inside(listfile::Span inner, listfile::Span outer) {
  return inner.size() == 0 ? outer.begin < inner.begin && inner.end < outer.end
                           : outer.begin <= inner.begin && inner.end <= outer.end;
}

Code indented(Code code) {
  for (std::string& line : code) line.insert(0, "\t");
  return code;
}

}  // namespace

Code block(const std::string& opening, const Code& body, const std::string& closing) {
  return concat({{opening}, indented(body), {closing}});
}

Code if_block(const std::string& test, const Code& body, const Code& otherwise) {
  if (otherwise.empty()) return block("if(" + test + ")", body, "endif()");
  return concat({block("if(" + test + ")", body, "else()"), indented(otherwise), {"endif()"}});
}

Code foreach_block(const std::string& arguments, const Code& body) {
  return block("foreach(" + arguments + ")", body, "endforeach()");
}

std::string Editor::text(const Statement& statement, listfile::Span span) const {
  std::vector<listfile::Edit> inner;
  for (listfile::Edit edit : find_or_empty(edits_, &statement)) {
    if (!is_inside(edit.span, span)) continue;
    edit.span = {edit.span.begin - span.begin, edit.span.end - span.begin};
    inner.push_back(std::move(edit));
  }
  return listfile::apply(statement.file->text(span), std::move(inner)).value();
}

void Editor::add(const Statement& statement, listfile::Edit edit) {
  if (removed_.contains(&statement) && is_inside(edit.span, statement.command->span)) return;
  std::vector<listfile::Edit>& edits = edits_[&statement];
  std::erase_if(edits, [&](const auto& earlier) { return is_inside(earlier.span, edit.span); });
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
    add(statement, listfile::replace(*statement.file, *statement.command, join(code, "\n")));
  }
}

// Unlike listfile::rename(), this keeps the case of the command and not that of the whole file.
void Editor::rename(const Statement& statement, std::string_view command) {
  const std::size_t begin = statement.command->span.begin;
  const std::size_t length = statement.name().size();
  const bool is_upper = std::isupper(static_cast<unsigned char>(statement.source()[length - 1]));
  replace(statement, {begin, begin + length},
          is_upper ? os::upper_case(std::string(command)) : std::string(command));
}

void Editor::rename(const VariableUse& use, std::string variable) {
  replace(*use.statement, use.span, std::move(variable));
}

void Editor::remove(const Statement& statement, const listfile::Argument& argument) {
  add(statement, listfile::remove(*statement.file, argument));
}

void Editor::insert_before(const Statement& statement, const Code& code) {
  if (code.empty()) return;
  add(statement, listfile::insert_before(*statement.file, *statement.command, join(code, "\n")));
}

void Editor::insert_before_other_insertions(const Statement& statement, const Code& code) {
  if (code.empty()) return;
  insert_before(statement, code);
  std::vector<listfile::Edit>& edits = edits_[&statement];
  std::rotate(edits.begin(), edits.end() - 1, edits.end());
}

void Editor::insert_after(const Statement& statement, const Code& code) {
  if (code.empty()) return;
  add(statement, listfile::insert_after(*statement.file, *statement.command, join(code, "\n")));
}

void Editor::note(report::Place place, std::string text) {
  result_.notes.push_back({std::move(place), std::move(text)});
}

void Editor::cannot_translate(const Statement& statement, std::string why,
                              std::string manual_step) {
  result_.blockers.push_back({statement.place(), std::move(why), std::move(manual_step)});
}

Edits Editor::finish(const ListfileIndex& index) && {
  const std::deque<Statement>& all = index.statements();
  const auto leaves_no_code = [&](const Statement& statement) {
    return removed_.contains(&statement) && edits_[&statement].size() == 1;
  };
  // Going backwards removes inner blocks first.
  for (std::size_t i = all.size(); i-- > 0;) {
    if (all[i].name() != "if") continue;
    std::size_t end = i + 1;
    while (leaves_no_code(all[end])) ++end;
    if (end == i + 1 || all[end].name() != "endif") continue;
    remove(all[i]);
    remove(all[end]);
  }

  for (const Statement& statement : all) {
    if (!edits_.contains(&statement)) continue;
    append(result_.edits, edits_[&statement]);
    if (!statement.ran() && !statement.name().starts_with("end") && statement.name() != "else") {
      result_.unproved.push_back({statement.place(), statement.name() + "() is rewritten"});
    }
  }
  return std::move(result_);
}

}  // namespace cuweld::migrate
