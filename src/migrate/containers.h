// Small helpers for the vectors and maps that a migration builds.
#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cuweld::migrate {

template <typename T>
void append(std::vector<T>& to, const std::type_identity_t<std::vector<T>>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

template <typename T>
std::vector<T> concat(std::initializer_list<std::vector<T>> parts) {
  std::vector<T> all;
  for (const std::vector<T>& part : parts) append(all, part);
  return all;
}

template <typename Range>
std::string join(const Range& words, std::string_view separator = " ") {
  return fmt::format("{}", fmt::join(words, separator));
}

template <typename Map, typename Key>
const typename Map::mapped_type& find_or_empty(const Map& map, const Key& key) {
  static const typename Map::mapped_type empty{};
  const auto found = map.find(key);
  return found == map.end() ? empty : found->second;
}

}  // namespace cuweld::migrate
