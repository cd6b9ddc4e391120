#pragma once

#include <filesystem>
#include <string>

namespace cuweld::os {

// New bytes for a file of the user's, which keeps its owner, group, mode, extended attributes and
// links of both kinds. It takes two steps, so that several files can change together. Not on
// Windows.
class Rewrite {
 public:
  // Claims the room on the disk, and leaves the file as it is. Throws Error.
  Rewrite(const std::filesystem::path& file, std::string bytes);
  ~Rewrite();
  Rewrite(const Rewrite&) = delete;
  Rewrite& operator=(const Rewrite&) = delete;

  // Throws Error, with the file as it was.
  void commit();

 private:
  bool prepare_replacement();
  void prepare_overwrite();
  void discard_spare();

  std::filesystem::path file_;
  std::string bytes_;
  std::filesystem::path spare_;  // The replacement, or else a backup until the overwrite is done.
  bool replaces_ = false;
};

}  // namespace cuweld::os
