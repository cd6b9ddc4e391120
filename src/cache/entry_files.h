// Tells a cache's files from whatever else its folder holds, which must never be removed.
#pragma once

#include <filesystem>
#include <vector>

namespace cuweld::cache {

// The entries in one shard, such as `v1/ab`, and the temporary files of writers that were killed.
// It follows no symlink.
std::vector<std::filesystem::path> entry_files(const std::filesystem::path& shard);

}  // namespace cuweld::cache
