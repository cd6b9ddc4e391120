// Turns edits into code that has their effect only under a condition.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "listfile/edit.h"

namespace cuweld::listfile {

struct Branch {
  std::string test;  // Empty for the else(), which must come last.
  std::vector<Edit> edits;
};

// Puts an if() block in the place of each run of commands that the edits touch, with one version of
// them for each branch. An earlier test must imply a later one, as those of a version number do.
//
// A foreach() or a long command is not repeated if `variable` is given, and can hold the arguments
// that differ. There are no edits if the result would not be valid code.
std::vector<Edit> as_branches(const File& file, const std::vector<Branch>& branches,
                              std::string_view variable = {});

// Whether an edit only puts lines between two commands.
bool inserts_lines(const File& file, const Edit& edit);

// Makes such an edit insert its lines after a command.
Edit move_after(const File& file, const Edit& insertion, const Command& command);

}  // namespace cuweld::listfile
