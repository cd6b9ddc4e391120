#include "binary/bytes.h"

#include <fmt/core.h>

#include <algorithm>

#include "binary/limits.h"

namespace cuweld::binary {

void throw_past_end(std::string_view what) {
  throw MalformedError(fmt::format("{} reaches past the end", what));
}

void append_strings(std::string_view bytes, std::vector<std::string_view>& strings) {
  while (!bytes.empty()) {
    const std::string_view text = up_to_nul(bytes);
    if (!text.empty()) strings.push_back(text);
    bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
  }
}

RecordArray::RecordArray(std::string_view bytes, uint64_t offset, uint64_t count,
                         std::size_t record_size, std::string_view what)
    : count_(count), record_size_(record_size) {
  if (count > bytes.size() / record_size) throw_past_end(what);
  data_ = slice(bytes, offset, count * record_size, what).data();
}

StringTableReader::StringTableReader(std::string_view file)
    : budget_(file.size() * limits::name_bytes_per_file_byte) {}

std::string_view StringTableReader::read(std::string_view table, uint64_t offset) {
  const std::size_t end = table.find('\0', offset);
  if (end == std::string_view::npos) throw_past_end("a name");
  if (end - offset > budget_) {
    throw UnsupportedError(fmt::format("its names add up to more than {} times its size",
                                       limits::name_bytes_per_file_byte));
  }
  budget_ -= end - offset;
  return table.substr(offset, end - offset);
}

}  // namespace cuweld::binary
