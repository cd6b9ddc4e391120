#include "launcher/keys/line_markers.h"

#include <charconv>

#include "cache/encoding.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

std::string escaped(const std::string& path) {
  return os::replace_all(os::replace_all(path, "\\", "\\\\"), "\"", "\\\"");
}

}  // namespace

std::string_view quoted_name(std::string_view line) {
  if (!is_line_marker(line)) return {};
  const std::size_t open = line.find('"');
  const std::size_t close = line.rfind('"');
  return open == close ? std::string_view() : line.substr(open + 1, close - open - 1);
}

std::string unescaped(std::string_view name) {
  std::string path;
  for (std::size_t i = 0; i < name.size(); ++i) {
    auto c = static_cast<unsigned char>(name[i]);
    if (c == '\\' && i + 1 < name.size()) {
      const std::string_view code = name.substr(++i, 3);
      c = static_cast<unsigned char>(code[0]);
      const auto digits = std::from_chars(code.begin(), code.end(), c, 8).ptr - code.begin();
      if (digits > 0) i += static_cast<std::size_t>(digits) - 1;
    }
    path += static_cast<char>(c);
  }
  return path;
}

PortableHash hash_without_base_dirs(std::string_view text, const BaseDirs& base_dirs) {
  PortableHash result;
  std::string chain;
  for (std::size_t at = 0; (at = text.find('"', at)) != std::string_view::npos;) {
    const auto [dir, size] = base_dirs.prefix_of(text.substr(++at));
    if (dir == 0) continue;
    result.dirs |= dir;
    chain += cache::encode(os::hash(text.substr(0, at)), dir);
    text.remove_prefix(std::exchange(at, 0) + size);
  }
  result.digest = cache::key_of(chain, os::hash(text));
  return result;
}

std::string with_markers_moved(std::string_view text, const BaseDirs& from, const BaseDirs& to) {
  std::string result;
  result.reserve(text.size());
  std::size_t done = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view name = quoted_name(os::take_line(rest));
    if (name.empty()) continue;
    const std::string path = unescaped(name);
    if (from.prefix_of(path).dir == 0) continue;
    const auto at = static_cast<std::size_t>(name.begin() - text.begin());
    result.append(text.substr(done, at - done)) += escaped(to.local_path(from.portable_path(path)));
    done = at + name.size();
  }
  return result.append(text.substr(done));
}

std::string file_at(std::string_view text, std::size_t offset) {
  for (text = text.substr(0, offset); !text.empty();) {
    const std::size_t start = text.rfind('\n') + 1;
    if (const auto name = quoted_name(text.substr(start)); !name.empty()) return unescaped(name);
    text = text.substr(0, start == 0 ? 0 : start - 1);
  }
  return {};
}

}  // namespace cuweld::launcher
