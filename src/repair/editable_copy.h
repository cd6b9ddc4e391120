#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "listfile/edit.h"
#include "repair/change.h"

namespace cuweld::repair {

// One version of a project: the text of each edited file, by its relative path. It is empty for the
// original.
using EditedFiles = std::map<std::filesystem::path, std::string>;

// A scratch copy of a project, which can be switched between versions.
class EditableCopy {
 public:
  explicit EditableCopy(const std::filesystem::path& copy)
      : root_(std::filesystem::canonical(copy)) {}

  // Applies edits to a version, in memory. Returns nothing if they overlap, or if one is outside
  // the copy, for example behind a symlink to the user's own files.
  std::optional<EditedFiles> edited(EditedFiles files, const std::vector<listfile::Edit>& edits);

  // Writes a version to disk. Files that do not change keep their mtimes.
  void write(const EditedFiles& files);

  // How a version differs from the original.
  std::vector<Change> changes(const EditedFiles& files) const;

 private:
  std::filesystem::path root_;
  EditedFiles originals_;  // The original text of each file that any version edits.
};

}  // namespace cuweld::repair
