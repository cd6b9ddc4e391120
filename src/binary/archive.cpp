#include "binary/archive.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "binary/bytes.h"

namespace cuweld::binary {
namespace {

constexpr std::size_t magic_size = 8;
constexpr std::size_t member_header_size = 60;
constexpr std::size_t longest_path = 4096;

uint64_t decimal(std::string_view field) {
  uint64_t value = 0;
  if (std::from_chars(field.data(), field.data() + field.size(), value).ec != std::errc()) {
    throw MalformedError("a member's header lacks a number");
  }
  return value;
}

std::string_view without_suffix(std::string_view text, char suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - 1) : text;
}

// GNU ends each long name with a slash and a line feed, and Microsoft with a NUL.
std::string_view long_name(std::string_view table, uint64_t offset) {
  if (offset >= table.size()) throw_past_end("a member's name");
  const std::string_view rest = table.substr(offset, longest_path);
  return without_suffix(rest.substr(0, rest.find_first_of(std::string_view("\n\0", 2))), '/');
}

// The symbol index holds the members' offsets, so it reveals a file truncated between two members.
void check_index(std::string_view index, uint64_t archive_size) {
  const auto big_endian = [](std::string_view word) {
    uint32_t value = 0;
    for (const char byte : word) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  };
  const RecordArray offsets(index, 4, big_endian(slice(index, 0, 4, "the index")), 4, "the index");
  for (const std::string_view offset : offsets) {
    if (big_endian(offset) >= archive_size) throw_past_end("a member");
  }
}

}  // namespace

std::vector<ArchiveMember> archive_members(std::string_view bytes) {
  std::vector<ArchiveMember> members;
  std::string_view long_names;
  for (uint64_t offset = magic_size; offset < bytes.size();) {
    const std::string_view header = slice(bytes, offset, member_header_size, "a member's header");
    if (!header.ends_with("`\n")) throw MalformedError("a member's header is garbled");
    const std::string_view field = header.substr(0, header.find_last_not_of(' ', 15) + 1);
    const bool has_long_name = field.size() > 1 && field[0] == '/' &&
                               std::isdigit(static_cast<unsigned char>(field[1])) != 0;
    const bool is_table = field.starts_with('/') && !has_long_name;
    const uint64_t size = is_thin_archive(bytes) && !is_table ? 0 : decimal(header.substr(48, 10));
    ArchiveMember member{.bytes = slice(bytes, offset + member_header_size, size, "a member"),
                         .offset = offset};
    offset += member_header_size + size + size % 2;

    if (is_table) {
      if (field == "//") long_names = member.bytes;
      if (field == "/" && member.offset == magic_size) check_index(member.bytes, bytes.size());
      continue;
    }
    if (has_long_name) {
      member.name = long_name(long_names, decimal(field.substr(1)));
      const std::size_t colon = field.find(':');
      if (colon != std::string_view::npos) member.nested_offset = decimal(field.substr(colon + 1));
    } else if (field.starts_with("#1/")) {  // BSD puts the name before the contents.
      const std::string_view name = slice(member.bytes, 0, decimal(field.substr(3)), "a name");
      member.name = up_to_nul(name.substr(0, longest_path));
      member.bytes.remove_prefix(name.size());
    } else {
      member.name = without_suffix(field, '/');
    }
    members.push_back(member);
  }
  return members;
}

}  // namespace cuweld::binary
