#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cuweld::repair {

// New bytes for one of the project's files.
struct Change {
  std::filesystem::path file;  // Relative to the project's folder.
  std::string before;
  std::string after;
};

// A unified diff that `git apply` and `patch -p1` take in the project's folder.
std::string as_patch(const std::vector<Change>& changes);

// Writes all of the changes or none, because they were proved together. Throws os::Error if a file
// cannot be written, or no longer matches its `before`.
void write(const std::vector<Change>& changes, const std::filesystem::path& root);

}  // namespace cuweld::repair
