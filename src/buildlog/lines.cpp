#include "buildlog/lines.h"

#include <algorithm>
#include <utility>

#include "buildlog/pattern.h"
#include "os/utf8.h"

namespace cuweld::buildlog {
namespace {

std::string without_colours(std::string_view line) {
  std::string text;
  while (!line.empty()) {
    if (line.starts_with("\x1b[")) {
      const std::size_t last = line.find_first_not_of("0123456789;?", 2);
      line.remove_prefix(std::min(last, line.size() - 1) + 1);
    } else if (line.starts_with("‘") || line.starts_with("’")) {
      text += '\'';
      line.remove_prefix(std::string_view("‘").size());
    } else {
      text += line.front();
      line.remove_prefix(1);
    }
  }
  return text;
}

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

std::string_view without_prefix(std::string_view line) {
  // GitHub Actions and Azure: "2025-01-31T12:00:00.0000000Z ". Docker: "#12 3.456 ".
  if (const auto parts = match("20{}Z {}", line);
      parts && consists_of(parts->at(0), "0123456789-T:.")) {
    line = parts->at(1);
  }
  if (const auto parts = match("#{} {} {}", line);
      parts && number(parts->at(0)) > 0 && consists_of(parts->at(1), "0123456789.")) {
    line = parts->at(2);
  }
  for (const std::string_view prefix : {"##[error]", "[build] ", "[cmake] ", "1> [CMake] "}) {
    if (line.starts_with(prefix)) line.remove_prefix(prefix.size());
  }
  // Visual Studio numbers the projects that it builds: "2>".
  if (const auto parts = match("{}>{}", line); parts && number(trim(parts->at(0))) > 0) {
    line = parts->at(1);
  }
  return line;
}

// MSBuild ends each message with its project: " [C:\b\app.vcxproj]".
std::string_view without_suffix(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
  return line.ends_with(".vcxproj]") ? line.substr(0, line.rfind(" [")) : line;
}

std::string as_printed(std::string_view line) {
  if (line.empty()) return {};
  constexpr std::size_t half = longest_line / 2;
  const std::string plain = line.size() <= longest_line
                                ? without_colours(line)
                                : without_colours(line.substr(0, half)) +
                                      without_colours(line.substr(line.size() - half));
  return std::string(without_suffix(without_prefix(plain)));
}

}  // namespace

Lines::Lines(std::string_view log) : rest_(log.substr(os::byte_order_mark_size(log))) { take(); }

Line Lines::take() {
  at_end_ = rest_.empty();
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  const std::string_view line(rest_.begin(), std::ranges::find_if(rest_, is_line_end));
  rest_.remove_prefix(line.size());
  if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  return std::exchange(front_, {as_printed(line), front_.number + 1});
}

}  // namespace cuweld::buildlog
