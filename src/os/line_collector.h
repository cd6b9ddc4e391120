#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "os/process.h"

namespace cuweld::os {

// Gathers a child's output, and hands on each line as it completes.
class LineCollector {
 public:
  explicit LineCollector(const LineHandler& on_line) : on_line_(on_line) {}

  void add(std::string_view chunk) {
    size_t end = text_.size();
    text_ += chunk;
    while ((end = text_.find('\n', end)) != std::string::npos) hand_on_line(end++);
  }

  std::string finish() {
    if (line_start_ < text_.size()) hand_on_line(text_.size());
    return std::move(text_);
  }

 private:
  void hand_on_line(size_t end) {
    if (on_line_) on_line_(std::string_view(text_).substr(line_start_, end - line_start_));
    line_start_ = end + 1;
  }

  const LineHandler& on_line_;
  std::string text_;
  size_t line_start_ = 0;
};

}  // namespace cuweld::os
