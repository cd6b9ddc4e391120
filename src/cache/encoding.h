// Values as bytes, for keys and for entries.
//
// A number is 8 bytes, little-endian. A string or a list is its length and then its content. A
// struct is its members in turn, which it lists in `static auto fields(auto& self)`. No two values
// of one type have the same bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "os/file_status.h"
#include "os/hash.h"

namespace cuweld::cache {

using Key = os::Digest;

namespace detail {

static_assert(std::endian::native == std::endian::little, "as is every platform of CUDA");

template <typename T>
constexpr bool is_number = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T>
auto fields_of(T& value) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, os::Digest>) {
    return std::tie(value.high, value.low);
  } else if constexpr (std::is_same_v<Plain, os::FileStatus>) {
    return std::tie(value.kind, value.size, value.inode, value.mtime, value.ctime);
  } else {
    return Plain::fields(value);
  }
}

template <typename T>
void put(std::string& bytes, const T& value) {
  if constexpr (is_number<T>) {
    const auto wide = static_cast<std::uint64_t>(value);
    bytes.append(reinterpret_cast<const char*>(&wide), sizeof wide);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    put(bytes, std::string_view(value).size());
    bytes += value;
  } else if constexpr (requires { value.begin(); }) {
    put(bytes, value.size());
    for (const auto& element : value) put(bytes, element);
  } else {
    std::apply([&](const auto&... field) { (put(bytes, field), ...); }, fields_of(value));
  }
}

template <typename T>
bool take(std::string_view& bytes, T& value) {
  std::uint64_t number = 0;
  if constexpr (is_number<T>) {
    if (bytes.size() < sizeof number) return false;
    std::memcpy(&number, bytes.substr(0, sizeof number).data(), sizeof number);
    bytes.remove_prefix(sizeof number);
    value = static_cast<T>(number);
    return true;
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!take(bytes, number) || number > bytes.size()) return false;
    value = bytes.substr(0, number);
    bytes.remove_prefix(number);
    return true;
  } else if constexpr (requires { value.begin(); }) {
    if (!take(bytes, number) || number > bytes.size() / sizeof number) return false;
    value.resize(number);
    for (auto& element : value) {
      if (!take(bytes, element)) return false;
    }
    return true;
  } else {
    return std::apply([&](auto&... field) { return (take(bytes, field) && ...); },
                      fields_of(value));
  }
}

}  // namespace detail

template <typename... Values>
std::string encode(const Values&... values) {
  std::string bytes;
  (detail::put(bytes, values), ...);
  return bytes;
}

// Empty unless the bytes are exactly one such value.
template <typename T>
std::optional<T> decode(std::string_view bytes) {
  T value{};
  return detail::take(bytes, value) && bytes.empty() ? std::optional(std::move(value))
                                                     : std::nullopt;
}

// By convention the first value names the kind of entry.
template <typename... Values>
Key key_of(const Values&... values) {
  return os::hash(encode(values...));
}

}  // namespace cuweld::cache
