#include "builder/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cuweld::builder {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

// "[3/40] ..." from Ninja, or "[ 7%] ..." from Make.
bool is_step(std::string_view line) {
  const std::size_t end = line.find_first_not_of(" 0123456789/%", 1);
  return line.starts_with('[') && end > 2 && end != std::string_view::npos &&
         line.substr(end).starts_with("] ");
}

}  // namespace

std::string Progress::show(std::string_view line) {
  if (!columns_) return fmt::format("{}\n", line);
  if (is_step(line)) {
    step_ = line;
    // A line that wraps cannot be erased.
    return fmt::format("{}{:.{}}", erase_line, line, std::max(*columns_ - 1, 1));
  }
  std::string text = step_.empty() ? "" : fmt::format("{}{}\n", erase_line, step_);
  step_.clear();
  return text.append(line) + '\n';
}

std::string Progress::finish() {
  return std::exchange(step_, {}).empty() ? "" : std::string(erase_line);
}

}  // namespace cuweld::builder
