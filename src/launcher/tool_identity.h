// Knowing a tool by its content, so that machines with the same toolkit share entries.
//
// The local store remembers each answer while the files' stamps are unchanged, so that a large tool
// is read once. With no store they are read each time. All may be called from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cache/store.h"

namespace cuweld::launcher {

// The hash of a program or a library, behind any links. Empty if the file cannot be read, or
// changes meanwhile.
std::optional<os::Digest> tool_identity(const std::string& path, const cache::Store* store);

// The hash of the shared libraries that a program gets with that LD_LIBRARY_PATH, as the dynamic
// loader reports them. Empty if one cannot be found or read.
std::optional<os::Digest> libraries_identity(const std::string& program,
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
