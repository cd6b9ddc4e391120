#include "binary/line_table.h"

#include "binary/bytes.h"

namespace cuweld::binary {
namespace {

constexpr std::string_view line_table = "a line table";

std::string_view take_string(std::string_view& bytes) {
  const std::string_view text = up_to_nul(bytes);
  bytes.remove_prefix(slice(bytes, 0, text.size() + 1, line_table).size());
  return text;
}

std::uint64_t take_leb128(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = load<std::uint8_t>(bytes, 0, line_table);
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  throw Damaged("a line table has a number that is too long");
}

void add_files_of_unit(std::string_view unit, std::vector<std::string>& files) {
  if (load<std::uint16_t>(unit, 0, line_table) != 2) {
    throw Unsupported("its line table is of an unknown version");
  }
  constexpr std::size_t opcode_base = 10;  // The lengths of that many opcodes follow it.
  const std::size_t lists = opcode_base + load<std::uint8_t>(unit, opcode_base, line_table);
  unit.remove_prefix(slice(unit, 0, lists, line_table).size());

  std::vector<std::string> folders = {""};
  for (std::string_view name; !(name = take_string(unit)).empty();) {
    folders.push_back(std::string(name) + '/');
  }
  for (std::string_view name; !(name = take_string(unit)).empty();) {
    const std::uint64_t folder = take_leb128(unit);
    if (folder >= folders.size()) throw_past_end("a line table's folder");
    files.push_back(folders[folder] + std::string(name));
    take_leb128(unit);  // Its time.
    take_leb128(unit);  // Its size.
  }
}

}  // namespace

std::vector<std::string> files_in_line_table(std::string_view section) {
  std::vector<std::string> files;
  while (!section.empty()) {
    const std::string_view unit =
        slice(section, 4, load<std::uint32_t>(section, 0, line_table), line_table);
    add_files_of_unit(unit, files);
    section.remove_prefix(4 + unit.size());
  }
  return files;
}

}  // namespace cuweld::binary
