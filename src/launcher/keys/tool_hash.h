// Identifying a tool by its content, so that machines with the same toolkit share entries.
//
// The local cache reuses a tool's hash while its inode, size, mtime and ctime are unchanged. With a
// null store the file is read each time. Every function is thread-safe.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/store.h"

namespace cuweld::launcher {

// Of a program or a library. Empty if the file cannot be read, or changes meanwhile.
std::optional<os::Digest> hash_of_tool(const std::string& path, const cache::Store* store);

struct PathStatus {
  std::string path;
  os::FileStatus status;  // All zero if nothing is there.

  bool operator==(const PathStatus&) const = default;
  bool is_current() const { return os::file_status(path).value_or(os::FileStatus()) == status; }
  static auto fields(auto& self) { return std::tie(self.path, self.status); }
};

struct LoadedLibraries {
  os::Digest content;
  std::vector<PathStatus> searched;  // Every path that the loader tried, whether found or not.

  static auto fields(auto& self) { return std::tie(self.content, self.searched); }
};

// The shared libraries that a program gets with that LD_LIBRARY_PATH, as the dynamic loader reports
// them. Empty if one cannot be found or read.
std::optional<LoadedLibraries> loaded_libraries(const std::string& program,
                                                const std::string& library_path,
                                                const cache::Store* store);

// Text that each tool's own binary holds, and that a wrapper around it has no use for.
namespace signature {
constexpr std::string_view nvcc = "Cuda compiler driver";
constexpr std::string_view device_tool = "NVIDIA";
constexpr std::string_view gcc = "Using built-in specs";
constexpr std::string_view cc1plus = "GNU C++";
constexpr std::string_view assembler = "GNU assembler";
}  // namespace signature

// Whether a file is the tool itself, and not a script or another program under its name.
bool is_genuine(const std::string& path, std::string_view signature, const cache::Store* store);

}  // namespace cuweld::launcher
