#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "launcher/keys/base_dirs.h"
#include "launcher/keys/tool_hash.h"
#include "launcher/log/record.h"

namespace cuweld::launcher {

// What a step read, and what it looked for and did not find. While all of that is unchanged, the
// step would give the same result. Paths are portable. A file's status only saves reading it: where
// the status differs, as in another checkout, the content decides.
struct Manifest {
  struct File {
    std::string path;
    os::FileStatus status;
    os::Digest content;

    static auto fields(auto& self) { return std::tie(self.path, self.status, self.content); }
  };

  // Where PATH led for a name. The rest of PATH does not matter.
  struct Program {
    std::string name;
    std::string path;

    static auto fields(auto& self) { return std::tie(self.name, self.path); }
  };

  // The shared libraries that a tool is loaded with.
  struct Libraries {
    std::string program;
    os::Digest content;

    static auto fields(auto& self) { return std::tie(self.program, self.content); }
  };

  // A directory that was searched in vain for those names.
  struct Directory {
    std::string path;
    os::FileStatus status;
    std::vector<std::string> absent_names;

    static auto fields(auto& self) { return std::tie(self.path, self.status, self.absent_names); }
  };

  // A directory in which any new name matters.
  struct Listing {
    std::string path;
    std::vector<std::string> names;

    static auto fields(auto& self) { return std::tie(self.path, self.names); }
  };

  // Two paths that must still lead to one directory. GCC may put either into the dependency file,
  // and drops one of them from its search path.
  struct Alias {
    std::string given;
    std::string real;

    static auto fields(auto& self) { return std::tie(self.given, self.real); }
  };

  std::vector<File> files;
  std::vector<Alias> aliases;
  std::vector<File> tools;  // These are large, so the local cache remembers their hashes.
  std::vector<Program> programs;
  std::vector<Directory> directories;
  std::vector<Listing> listings;
  std::vector<std::string> not_files;  // Each is missing, a directory or a dangling symlink.
  bool checks_mtimes = false;          // The step's output holds the files' mtimes.

  std::vector<Libraries> libraries;
  std::string library_path;

  // A short cut for `libraries`, on the machine that made the manifest: what the loader was asked,
  // and every path that it tried for any of the tools.
  cache::Key loader_input;
  std::vector<PathStatus> loader_paths;

  // `store` remembers the hashes of tools, and may be null.
  bool is_current(const BaseDirs& base_dirs, const cache::Store* store) const;

  cache::Key key_of_loader_input(const BaseDirs& base_dirs) const;
  void add_dependencies(const BaseDirs& base_dirs, const std::string& source,
                        std::vector<Dependency>& dependencies) const;

  static auto fields(auto& self) {
    return std::tie(self.files, self.aliases, self.tools, self.programs, self.directories,
                    self.listings, self.not_files, self.checks_mtimes, self.libraries,
                    self.library_path, self.loader_input, self.loader_paths);
  }
};

// Sorted. Empty for a directory that cannot be read.
std::vector<std::string> names_in(const std::string& directory);

}  // namespace cuweld::launcher
