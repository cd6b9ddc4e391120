#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>

namespace cuweld::project {

// A copy of a project, at the same path below `root`. It has the project's Git state but not its
// build folders. Big data, Python environments and the folders around it, unless those are small,
// are not copied until add() asks for them.
class Mirror {
 public:
  // What stands for a file or folder that is not copied.
  enum class StandIn {
    link,     // Safe only where the kernel keeps a write through it from the real file.
    nothing,  // To make up for it, the project's whole repository is copied.
  };

  Mirror(std::filesystem::path project, const std::filesystem::path& root, StandIn stand_in);

  const std::filesystem::path& root() const { return root_; }
  StandIn stand_in() const { return stand_in_; }
  std::filesystem::path copy() const { return copy_of(project_); }
  std::filesystem::path copy_of(const std::filesystem::path& real) const {
    return root_ / real.relative_path();
  }

  // Real paths. Nothing below one of them has been copied.
  const std::set<std::filesystem::path>& not_copied() const { return not_copied_; }

  bool has_copied(const std::filesystem::path& real) const;

  // Makes the place of a real folder a folder too, if with stand-ins alone, and returns it.
  std::filesystem::path enter(const std::filesystem::path& folder);

  // Copies what a real path names, and the way to it as far as that exists. Returns whether any of
  // it was new. Of a folder around the project, only the files are copied.
  bool add(const std::filesystem::path& real);

  // The same for a path that is to be written. Its neighbours may be next, so a small folder around
  // it is copied too.
  bool add_for_writing(const std::filesystem::path& real);

 private:
  using Path = std::filesystem::path;

  void copy_surroundings();
  void copy_on_the_way(const Path& way, const Path& goal);
  bool copy_rest_of(const Path& folder);
  void copy_folder(const Path& folder, const Path& copy);
  void copy_entry(const std::filesystem::directory_entry& entry, const Path& copy);
  void copy_link(const Path& link, const Path& copy);
  void copy_git_state(const Path& dot_git);
  bool is_big_data(const std::filesystem::directory_entry& file) const;
  void leave_out(const Path& real, const Path& copy);

  // Makes a real folder in the mirror, and leaves out what it holds.
  void open_folder(const Path& folder);

  // Opens the folders above a path, and clears its place. False if it has been copied already.
  bool make_room_for(const Path& real);

  Path project_;
  Path root_;
  StandIn stand_in_;
  std::set<Path> not_copied_;
  std::set<Path> added_;
  std::set<Path> git_files_;
  std::uintmax_t copied_bytes_ = 0;
};

// Whether a folder can be copied in a moment.
bool is_small(const std::filesystem::path& folder);

}  // namespace cuweld::project
