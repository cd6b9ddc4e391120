// Static libraries in the `ar` format: its GNU, BSD and Microsoft variants, and thin archives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::binary {

struct ArchiveMember {
  std::string_view name;   // In a thin archive, a path relative to the archive's directory.
  std::string_view bytes;  // Empty in a thin archive.

  // `offset` is where the member's header starts. A thin archive may refer to a member of an
  // ordinary archive: `name` is then that archive, and `nested_offset` is the offset in it.
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> nested_offset;
};

inline bool is_archive(std::string_view bytes) { return bytes.starts_with("!<arch>\n"); }
inline bool is_thin_archive(std::string_view bytes) { return bytes.starts_with("!<thin>\n"); }

// Returns the members in order, without the symbol index and the table of long names.
std::vector<ArchiveMember> archive_members(std::string_view bytes);

// Returns "libx.a(k.o)", or just the path if `member` is empty.
inline std::string member_path(const std::string& path, std::string_view member) {
  return member.empty() ? path : path + '(' + std::string(member) + ')';
}

}  // namespace cuweld::binary
