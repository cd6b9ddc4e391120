#include "cache/entry_files.h"

#include <fstream>
#include <string>

#include "cache/encoding.h"

namespace cuweld::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t shard_digits = 2;
constexpr std::size_t key_digits = 2 * sizeof(Key);

bool is_hex(std::string_view name, std::size_t digits) {
  return name.size() == digits && name.find_first_not_of("0123456789abcdef") == name.npos;
}

// As os::try_replace() names them.
bool is_temporary(std::string_view name) {
  constexpr std::string_view prefix = ".cuweld-";
  return name.starts_with(prefix) &&
         name.find_first_not_of("0123456789.", prefix.size()) == name.npos;
}

// Other programs name files by a hash too. An entry is a checksum and then a zstd frame, or is
// empty if the machine crashed as it was written.
bool begins_as_entry(const fs::path& file) {
  constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";
  std::string head(sizeof(Key) + zstd_magic.size(), '\0');
  std::filebuf bytes;
  bytes.pubsetbuf(nullptr, 0);
  if (!bytes.open(file, std::ios::in | std::ios::binary)) return false;
  std::istream stream(&bytes);
  stream.read(head.data(), std::ssize(head));
  return stream.gcount() == 0 ? !stream.bad() : head.ends_with(zstd_magic);
}

}  // namespace

std::vector<fs::path> entry_files(const fs::path& shard) {
  std::vector<fs::path> files;
  std::error_code gone;
  if (!is_hex(shard.filename().native(), shard_digits) || fs::is_symlink(shard, gone)) return files;
  for (const auto& file : fs::directory_iterator(shard, gone)) {
    if (file.is_symlink(gone) || !file.is_regular_file(gone)) continue;
    const std::string name = file.path().filename();
    if (is_temporary(name) || (is_hex(name, key_digits - shard_digits) && begins_as_entry(file))) {
      files.push_back(file);
    }
  }
  return files;
}

}  // namespace cuweld::cache
