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

uint64_t take_leb128(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = load<uint8_t>(bytes, 0, line_table);
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  throw MalformedError("a line table has a number that is too long");
}

void add_files_of_unit(std::string_view unit, std::vector<std::string>& files) {
  if (load<uint16_t>(unit, 0, line_table) != 2) {
    throw UnsupportedError("its line table is of an unknown version");
  }
  constexpr std::size_t opcode_base = 10;  // The lengths of that many opcodes follow it.
  const std::size_t lists = opcode_base + load<uint8_t>(unit, opcode_base, line_table);
  unit.remove_prefix(slice(unit, 0, lists, line_table).size());

  std::vector<std::string> directories = {""};
  for (std::string_view name; !(name = take_string(unit)).empty();) {
    directories.push_back(std::string(name) + '/');
  }
  for (std::string_view name; !(name = take_string(unit)).empty();) {
    const uint64_t directory = take_leb128(unit);
    if (directory >= directories.size()) throw_past_end("a line table's directory");
    files.push_back(directories[directory] + std::string(name));
    take_leb128(unit);  // Its mtime.
    take_leb128(unit);  // Its size.
  }
}

}  // namespace

std::vector<std::string> files_in_line_table(std::string_view section) {
  std::vector<std::string> files;
  while (!section.empty()) {
    const std::string_view unit =
        slice(section, 4, load<uint32_t>(section, 0, line_table), line_table);
    add_files_of_unit(unit, files);
    section.remove_prefix(4 + unit.size());
  }
  return files;
}

}  // namespace cuweld::binary
