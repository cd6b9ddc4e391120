#include "launcher/keys/ptx_line_info.h"

#include <fmt/core.h>

#include <charconv>
#include <set>

#include "cache/encoding.h"
#include "launcher/keys/line_markers.h"
#include "launcher/keys/module_id.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr std::string_view file_directive = "\n\t.file\t";

// Removes a number, and the character after it, from the start of a text.
int take_number(std::string_view& text) {
  int number = 0;
  const char* const end = std::from_chars(text.begin(), text.end(), number).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.begin() + 1, text.size()));
  return number;
}

// Calls `visit` with the number and the quoted path of each file.
template <typename Visit>
void for_each_file(std::string_view ptx, const Visit& visit) {
  for (std::size_t at = 0; (at = os::find(ptx, file_directive, at)) != std::string_view::npos;) {
    std::string_view rest = ptx.substr(at += file_directive.size());
    std::string_view line = os::take_line(rest);
    const int number = take_number(line);
    if (line.starts_with('"')) visit(number, line.substr(1, line.rfind('"') - 1));
  }
}

std::string escaped_for_ptx(std::string_view path) {
  std::string text;
  for (const unsigned char c : path) {
    if (c == '"' || c == '\\') text += '\\';
    text += c < ' ' || c > '~' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return text;
}

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

std::map<int, std::string> files_in_ptx(std::string_view ptx) {
  std::map<int, std::string> files;
  for_each_file(ptx, [&](int number, std::string_view path) { files[number] = unescaped(path); });
  return files;
}

std::string with_files_moved(std::string_view ptx, const BaseDirs& from, const BaseDirs& to) {
  std::string result;
  const char* done = ptx.begin();
  for_each_file(ptx, [&](int /*number*/, std::string_view quoted) {
    const std::string path = unescaped(quoted);
    const std::string moved = to.local_path(from.portable_path(path));
    if (moved == path) return;
    result.append(done, quoted.begin()) += escaped_for_ptx(moved);
    done = quoted.end();
  });
  return result.append(done, ptx.end());
}

std::string with_module_id_in_ptx(std::string ptx, std::string_view old_id,
                                  std::string_view new_id) {
  ptx = with_module_id(std::move(ptx), old_id, new_id);
  const std::size_t section = os::find(ptx, "\t.section\t.debug_str");
  if (old_id == new_id || section == std::string::npos) return ptx;

  std::string bytes;
  std::vector<std::string_view> numbers;
  for (std::string_view rest = std::string_view(ptx).substr(section); !rest.empty();) {
    std::string_view line = os::take_line(rest);
    if (!line.starts_with(".b8 ")) continue;
    for (line.remove_prefix(4); !line.empty();) {
      numbers.push_back(line.substr(0, line.find(',')));
      bytes += static_cast<char>(take_number(line));
    }
  }
  const std::string renamed = with_module_id(bytes, old_id, new_id);
  std::string result;
  const char* done = ptx.data();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (renamed[i] == bytes[i]) continue;
    result.append(done, numbers[i].begin()) += std::to_string(int{renamed[i]});
    done = numbers[i].end();
  }
  return result.append(done, std::string_view(ptx).end());
}

os::Digest hash_of_located_lines(std::string_view ptx, std::string_view preprocessed) {
  constexpr std::string_view loc_directive = "\t.loc\t";
  std::map<int, std::set<int>> lines_by_number;
  for (std::size_t at = 0; (at = os::find(ptx, loc_directive, at)) != std::string_view::npos;) {
    std::string_view rest = ptx.substr(at += loc_directive.size());
    const int file = take_number(rest);
    lines_by_number[file].insert(take_number(rest));
  }
  std::map<std::string, std::set<int>> lines_by_name;
  for (const auto& [number, path] : files_in_ptx(ptx))
    lines_by_name[base_name(path)].merge(lines_by_number[number]);

  std::string located;
  const std::set<int>* lines = nullptr;
  for (int number = 1; !preprocessed.empty(); ++number) {
    std::string_view line = os::take_line(preprocessed);
    if (is_line_marker(line)) {
      if (!quoted_name(line).empty())
        lines = &lines_by_name[base_name(unescaped(quoted_name(line)))];
      line.remove_prefix(2);
      number = take_number(line) - 1;
    } else if (lines && lines->contains(number)) {
      located += cache::encode(number, line);
    }
  }
  return os::hash(located);
}

}  // namespace cuweld::launcher
