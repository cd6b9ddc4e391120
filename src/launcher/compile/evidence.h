#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "cache/store.h"
#include "launcher/compile/roots.h"
#include "os/file_status.h"
#include "os/hash.h"

namespace cuweld::launcher {

// Facts about files, such that while they hold a step would do what it did. Paths are portable. A
// stamp is only a short cut: where it differs, as in another checkout, the contents decide.
struct Evidence {
  struct File {
    std::string path;
    os::FileStatus stamp;
    os::Digest content;

    static auto fields(auto& self) { return std::tie(self.path, self.stamp, self.content); }
  };

  // What PATH led to. The rest of PATH does not count.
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

  struct Folder {
    std::string path;
    os::FileStatus stamp;
    std::vector<std::string> lacks;

    static auto fields(auto& self) { return std::tie(self.path, self.stamp, self.lacks); }
  };

  // A folder in which any new name matters.
  struct Listing {
    std::string path;
    std::vector<std::string> names;

    static auto fields(auto& self) { return std::tie(self.path, self.names); }
  };

  // GCC may report a system header by its folder's real path, which the dependency file then holds.
  // And it leaves out a folder that is another's twin.
  struct Alias {
    std::string given;
    std::string real;

    static auto fields(auto& self) { return std::tie(self.given, self.real); }
  };

  std::vector<File> files;
  std::vector<Alias> aliases;
  std::vector<File> tools;  // Too large to hash on each compile.
  std::vector<Libraries> libraries;
  std::string library_path;
  std::vector<Program> programs;
  std::vector<Folder> folders;
  std::vector<Listing> listings;
  std::vector<std::string> not_files;  // A folder or a dead link is in the way.
  bool times_count = false;            // The step records when its files were written.

  // `store` remembers the contents of tools, and may be null.
  bool holds(const Roots& roots, const cache::Store* store) const;

  static auto fields(auto& self) {
    return std::tie(self.files, self.aliases, self.tools, self.libraries, self.library_path,
                    self.programs, self.folders, self.listings, self.not_files, self.times_count);
  }
};

// Sorted. A folder that cannot be read has none.
std::vector<std::string> names_in(const std::string& folder);

}  // namespace cuweld::launcher
