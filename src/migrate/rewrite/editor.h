// Gathers the edits of a rewrite, and what the user has to be told about them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "listfile/edit.h"
#include "migrate/rewrite/survey.h"
#include "report/finding.h"

namespace cuweld::migrate {

// Lines of code in the form that listfile/edit.h describes.
using Code = std::vector<std::string>;

void append(Code& code, const Code& more);
Code block(const std::string& opening, const Code& body, const std::string& closing);

struct Remark {
  report::Place place;
  std::string text;
  std::string manual_step;  // Only for what cannot be translated.
};

struct Rewrite {
  std::vector<listfile::Edit> edits;
  std::vector<Remark> obstacles;  // What cannot be translated.
  std::vector<Remark> unproved;   // What was rewritten in code that did not run.
  std::vector<Remark> notes;
  std::string flags_variable;            // What has taken the place of CUDA_NVCC_FLAGS.
  std::vector<std::string> build_types;  // Those that have flags of their own.
};

// An edit takes the place of the earlier ones inside its span. To keep those, build its text with
// written().
class Editor {
 public:
  // With the edits made so far.
  std::string written(const Statement& statement, listfile::Span span) const;
  std::string written(const Statement& statement, const listfile::Argument& argument) const;

  void replace(const Statement& statement, listfile::Span span, std::string text);
  void replace(const Statement& statement, const Code& code);  // No code: removes it.
  void rename(const Statement& statement, std::string_view command);
  void rename_variable(const Use& use, std::string name);
  void remove(const Statement& statement) { replace(statement, Code{}); }
  void remove(const Statement& statement, const listfile::Argument& argument);
  void insert_before(const Statement& statement, const Code& code);
  void insert_first(const Statement& statement,
                    const Code& code);  // Before earlier insertions too.
  void insert_after(const Statement& statement, const Code& code);
  void edit_template(listfile::Edit edit);

  void note(const Statement& statement, std::string text);
  void note(report::Place place, std::string text);
  void cannot_translate(const Statement& statement, std::string what, std::string manual_step);

  // Also removes each if() that has nothing left in it.
  Rewrite finish(const Survey& survey) &&;

 private:
  void add(const Statement& statement, listfile::Edit edit);

  std::map<const Statement*, std::vector<listfile::Edit>> edits_;
  std::set<const Statement*> removed_;
  Rewrite rewrite_;
};

report::Place place_of(const Statement& statement);

}  // namespace cuweld::migrate
