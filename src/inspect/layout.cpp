#include "inspect/layout.h"

#include <algorithm>
#include <cmath>

#include "os/utf8.h"

namespace cuweld::inspect {

std::string bar(std::uint64_t part, std::uint64_t whole, int columns) {
  static constexpr const char* eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  const double share = whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  int length = static_cast<int>(std::ceil(share * columns * 8));
  std::string text;
  for (int column = 0; column < columns; ++column, length -= 8) {
    text += eighths[std::clamp(length, 0, 8)];
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string safe(text);
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  std::replace_if(safe.begin(), safe.end(), is_control, '?');
  return safe;
}

std::string shortened(std::string text, std::size_t columns) {
  if (text.size() <= columns) return text;
  return std::string(os::truncate_utf8(text, columns - 3)) + "...";
}

std::vector<std::string> wrapped(std::string_view text, std::size_t columns) {
  std::vector<std::string> lines;
  while (text.size() > columns && text.rfind(' ', columns) != std::string_view::npos) {
    lines.emplace_back(text.substr(0, text.rfind(' ', columns)));
    text.remove_prefix(lines.back().size() + 1);
  }
  lines.emplace_back(text);
  return lines;
}

}  // namespace cuweld::inspect
