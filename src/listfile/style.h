#pragma once

#include <string>
#include <string_view>

#include "listfile/syntax.h"

namespace cuweld::listfile {

// The formatting that most of a file follows.
struct Style {
  explicit Style(const File& file);

  // Rewrites code of the form that edit.h describes. `margin` goes before each line but the first.
  std::string format(std::string_view code, std::string_view margin) const;

  std::string command_name(std::string_view name) const;

  std::string line_end = "\n";
  std::string indentation = "  ";  // One level.
  bool upper_case = false;
  bool space_before_parenthesis = false;
};

// The leading white space of the line that contains an offset.
std::string_view margin_at(const File& file, std::size_t offset);

}  // namespace cuweld::listfile
