#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuweld::builder {

// Formats the lines that a build prints. On a terminal each step overwrites the one before, and
// stays on screen only if it prints something.
class Progress {
 public:
  // `columns` is empty for a file or a pipe, which gets every line as it is.
  explicit Progress(std::optional<int> columns) : columns_(columns) {}

  std::string show(std::string_view line);

  // Clears the step that is on screen, if there is one.
  std::string finish();

 private:
  std::optional<int> columns_;
  std::string step_;
};

}  // namespace cuweld::builder
