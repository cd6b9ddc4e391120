#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "listfile/edit.h"
#include "repair/change.h"

namespace cuweld::repair {

// The edited files of one version of a project, by their relative paths. The original has none.
using Texts = std::map<std::filesystem::path, std::string>;

// A scratch copy of a project, which can be turned into any version of it and back.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& copy) : copy_(std::filesystem::canonical(copy)) {}

  // The version that edits make of another. Empty if they overlap, or if one would reach outside
  // the copy, as through a link to the user's own files.
  std::optional<Texts> edited(Texts texts, const std::vector<listfile::Edit>& edits);

  // Puts a version on the disk. Files that stay the same keep their times.
  void show(const Texts& texts);

  // How a version differs from the original.
  std::vector<Change> changes(const Texts& texts) const;

 private:
  std::filesystem::path copy_;
  Texts originals_;  // Of each file that any version has edited.
};

}  // namespace cuweld::repair
