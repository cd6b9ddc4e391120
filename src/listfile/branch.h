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

// Replaces each run of commands that the edits touch with an if() block that has one version of
// them for each branch. An earlier test must imply every later one, as tests of a version number
// do.
//
// If `variable` is given, a foreach() or a long command is not repeated: the branches set that
// variable to the arguments that differ. Returns no edits if the result would not be valid code.
std::vector<Edit> as_branches(const File& file, const std::vector<Branch>& branches,
                              std::string_view variable = {});

// Whether an edit only puts lines between two commands.
bool inserts_lines(const File& file, const Edit& edit);

// Moves such an insertion to after a command, and adjusts its indentation.
Edit move_after(const File& file, const Edit& insertion, const Command& command);

}  // namespace cuweld::listfile
