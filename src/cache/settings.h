#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace cuweld::cache {

struct Settings {
  std::filesystem::path folder;
  std::uint64_t limit = 0;  // In bytes.
};

// From CUWELD_CACHE_DIR, XDG_CACHE_HOME or HOME, and from CUWELD_CACHE_SIZE. Throws os::Error if
// none of the three is set, or if the size cannot be parsed.
Settings settings_from_environment();

// "500M", "1.5 GB", "64KiB" or a plain number of bytes. Units are powers of 1024.
std::optional<std::uint64_t> parse_size(std::string_view text);

}  // namespace cuweld::cache
