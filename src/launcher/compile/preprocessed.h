// Reading what the preprocessor and cudafe++ write.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/compile/job.h"

namespace cuweld::launcher {

struct Preprocessed {
  // The text without what cannot change the code: line markers, indentation, line breaks, and the
  // `#if 0` blocks in which cudafe++ leaves device code. It still shows which lines are in system
  // headers, as that decides warnings.
  std::string tokens;

  // Each time that a marker gives line 1 of a file, which is what nvcc takes for a dependency.
  std::vector<Header> headers;

  std::set<std::string> named_files;  // By #line.
  bool has_relative_path = false;     // In a line marker.
};

// For code that records its lines and columns, only the content of the `#if 0` blocks is left out.
enum class Layout { dropped, kept };

// Throws UnsupportedCommand for a header whose name has an escape in it.
Preprocessed read_preprocessed(std::string_view text, Layout layout = Layout::dropped);

// Whether a string could come of __DATE__ or its like, whose name a macro may have put together.
bool has_clock_literal(std::string_view tokens);

}  // namespace cuweld::launcher
