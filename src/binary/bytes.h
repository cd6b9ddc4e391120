// Bounds-checked reading of untrusted bytes. Every binary format in this directory is read through
// these functions. Their `what` argument names the part for the error: "the section table".
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "os/error.h"

namespace cuweld::binary {

using std::int32_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

static_assert(std::endian::native == std::endian::little, "CUDA is little-endian everywhere");

// The bytes break the rules of their format.
struct MalformedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The bytes may be valid, but they exceed a limit or use a feature that cuweld does not read.
struct UnsupportedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Calls `read`, and turns the two errors above into an os::Error that names the file.
template <typename Read>
auto with_file_name(const std::string& file, Read read) try {
  return read();
} catch (const MalformedError& cause) {
  throw os::Error(file + " is truncated or damaged: " + cause.what(), "build or copy it again");
} catch (const UnsupportedError& cause) {
  throw os::Error("cannot read " + file + ": " + cause.what());
}

[[noreturn]] void throw_past_end(std::string_view what);

inline std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size,
                              std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw_past_end(what);
  return bytes.substr(offset, size);
}

template <typename Integer>
Integer load(std::string_view bytes, uint64_t offset, std::string_view what = "a record") {
  Integer value;
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

inline std::string_view up_to_nul(std::string_view bytes) {
  return bytes.substr(0, bytes.find('\0'));
}

// Appends each of the NUL-separated strings in `bytes` that is not empty.
void append_strings(std::string_view bytes, std::vector<std::string_view>& strings);

// A view of consecutive records of equal size.
class RecordArray {
 public:
  struct Iterator {
    const char* data;
    std::size_t record_size;

    std::string_view operator*() const { return {data, record_size}; }
    void operator++() { data += record_size; }
    bool operator!=(const char* end) const { return data != end; }
  };

  RecordArray() = default;
  RecordArray(std::string_view bytes, uint64_t offset, uint64_t count, std::size_t record_size,
              std::string_view what);

  // As many whole records as the bytes hold.
  RecordArray(std::string_view bytes, std::size_t record_size)
      : data_(bytes.data()), count_(bytes.size() / record_size), record_size_(record_size) {}

  std::size_t size() const { return count_; }
  Iterator begin() const { return {data_, record_size_}; }
  const char* end() const { return data_ + count_ * record_size_; }

  std::string_view operator[](uint64_t index) const {
    if (index >= count_) throw_past_end("an index");
    return {data_ + index * record_size_, record_size_};
  }

 private:
  const char* data_ = nullptr;
  std::size_t count_ = 0;
  std::size_t record_size_ = 0;
};

// Looks up NUL-terminated names by their offsets. It limits their total length, because many
// records that share one huge name would make the work quadratic in the size of the file.
class StringTableReader {
 public:
  explicit StringTableReader(std::string_view file);

  std::string_view read(std::string_view table, uint64_t offset);

 private:
  uint64_t budget_;
};

}  // namespace cuweld::binary
