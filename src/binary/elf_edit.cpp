#include "binary/elf_edit.h"

#include <algorithm>
#include <cstring>

#include "binary/elf.h"

namespace cuweld::binary {
namespace {

// Sizes and field offsets of Elf64_Ehdr and Elf64_Shdr.
constexpr std::size_t file_header_size = 64;
constexpr std::size_t table_offset_field = 40;
constexpr std::size_t section_header_size = 64;
constexpr std::size_t section_offset_field = 24;
constexpr std::size_t section_size_field = 32;
constexpr std::size_t section_alignment_field = 48;

void set_field(std::string& record, std::size_t field, uint64_t value) {
  std::memcpy(&record.at(field), &value, sizeof value);
}

void pad_to(std::string& bytes, uint64_t alignment) {
  if (alignment > 1) bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
}

}  // namespace

std::string with_section_contents(std::string_view object, std::size_t index,
                                  std::string_view contents) {
  const Elf elf(object);
  std::vector<const Elf::Section*> in_file_order;
  for (const Elf::Section& section : elf.sections()) {
    if (elf.index_of(section) > 0) in_file_order.push_back(&section);
  }
  std::ranges::stable_sort(in_file_order, {}, &Elf::Section::offset);

  std::string table(object.substr(elf.word(object, 0, table_offset_field),
                                  elf.sections().size() * section_header_size));
  std::string result(object.substr(0, file_header_size));
  for (const Elf::Section* section : in_file_order) {
    const std::size_t header = elf.index_of(*section) * section_header_size;
    pad_to(result, elf.word(table, 0, header + section_alignment_field));
    set_field(table, header + section_offset_field, result.size());
    if (elf.index_of(*section) == index) {
      set_field(table, header + section_size_field, contents.size());
      result += contents;
    } else {
      result += elf.contents(*section);
    }
  }
  pad_to(result, sizeof(uint64_t));
  set_field(result, table_offset_field, result.size());
  return result + table;
}

}  // namespace cuweld::binary
