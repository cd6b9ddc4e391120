#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cuweld::os {

// 128 bits of XXH3. It tells contents apart, but is not a cryptographic hash.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  std::string hex() const;
  auto operator<=>(const Digest&) const = default;
};

Digest hash(std::string_view bytes);

// The same for a file's bytes, which are read in small pieces. Empty if it cannot be read.
std::optional<Digest> hash_of_file(const std::string& file);

}  // namespace cuweld::os
