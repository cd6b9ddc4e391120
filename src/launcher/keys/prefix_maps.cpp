#include "launcher/keys/prefix_maps.h"

#include <algorithm>

#include "os/text.h"

namespace cuweld::launcher {
namespace {

// Compilers disagree about which of several `=` ends OLD.
bool is_prefix_map(std::string_view word) {
  return os::starts_with_one_of(
             word, {"-ffile-prefix-map=", "-fdebug-prefix-map=", "-fmacro-prefix-map="}) &&
         std::ranges::count(word, '=') == 2;
}

}  // namespace

PrefixMaps::PrefixMaps(const std::vector<std::string>& host_options) {
  for (const std::string& option : host_options) {
    if (!is_prefix_map(option) || option.starts_with("-fmacro")) continue;
    const std::size_t begin = option.find('=') + 1;
    const std::size_t end = option.rfind('=');
    maps_.emplace_back(option.substr(begin, end - begin), option.substr(end + 1));
  }
}

// The last that matches wins.
std::string PrefixMaps::applied_to(const std::string& path) const {
  for (auto map = maps_.rbegin(); map != maps_.rend(); ++map) {
    if (path.starts_with(map->first)) return map->second + path.substr(map->first.size());
  }
  return path;
}

std::string portable_prefix_map(std::string word, const BaseDirs& base_dirs) {
  if (!is_prefix_map(word)) return word;
  const std::size_t begin = word.find('=') + 1;
  const std::size_t size = word.rfind('=') - begin;
  return word.replace(begin, size, base_dirs.portable_path(word.substr(begin, size)));
}

}  // namespace cuweld::launcher
