// Collects the edits of a rewrite, and the messages for the user that go with them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "listfile/edit.h"
#include "migrate/listfiles/index.h"
#include "report/finding.h"

namespace cuweld::migrate {

// Lines of CMake code, with lower-case commands and a tab for each level of indentation. They are
// adapted to the style of the file that they are written to.
using Code = std::vector<std::string>;

Code block(const std::string& opening, const Code& body, const std::string& closing);
Code if_block(const std::string& test, const Code& body, const Code& otherwise = {});
Code foreach_block(const std::string& arguments, const Code& body);

struct Message {
  report::Place place;
  std::string text;
  std::string manual_step;  // What the user has to do. Only blockers have one.
};

struct Edits {
  std::vector<listfile::Edit> edits;
  std::vector<Message> blockers;  // The constructs that cannot be translated.
  std::vector<Message> unproved;  // The edited statements that the configure did not run.
  std::vector<Message> notes;
};

// An edit discards the earlier edits inside its span. To keep them, build the new text from text().
class Editor {
 public:
  // A part of a statement, with the edits that have been made to it so far.
  std::string text(const Statement& statement, listfile::Span span) const;
  // The same for an argument, including its quotes.
  std::string text(const Statement& statement, const listfile::Argument& argument) const {
    return text(statement, argument.span);
  }

  void replace(const Statement& statement, listfile::Span span, std::string text);
  void replace(const Statement& statement, const Code& code);  // Empty code removes the statement.
  void rename(const Statement& statement, std::string_view command);
  void rename(const VariableUse& use, std::string variable);
  void remove(const Statement& statement) { replace(statement, Code{}); }
  void remove(const Statement& statement, const listfile::Argument& argument);
  void insert_before(const Statement& statement, const Code& code);
  void insert_before_other_insertions(const Statement& statement, const Code& code);
  void insert_after(const Statement& statement, const Code& code);
  void edit_template(listfile::Edit edit) { result_.edits.push_back(std::move(edit)); }

  void note(report::Place place, std::string text);
  void cannot_translate(const Statement& statement, std::string why, std::string manual_step);

  // Also removes each if() block that the edits have left empty.
  Edits finish(const ListfileIndex& index) &&;

 private:
  void add(const Statement& statement, listfile::Edit edit);

  std::map<const Statement*, std::vector<listfile::Edit>> edits_;
  std::set<const Statement*> removed_;
  Edits result_;
};

}  // namespace cuweld::migrate
