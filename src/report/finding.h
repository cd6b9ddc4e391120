#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "listfile/edit.h"

namespace cuweld::report {

enum class Severity {
  error,    // It fails, or will on the GPU.
  warning,  // It does not do what its author meant.
  note,     // Advice.
};

std::string_view name(Severity severity);

struct Place {
  std::filesystem::path file;  // Absolute. It is printed relative to the project.
  int line = 0;                // From 1. With 0 the place is the whole file.
  int column = 0;              // From 1, in characters. With 0 the place is the whole line.
  int length = 0;              // In characters. With 0 it reaches the end of the word.

  bool operator==(const Place&) const = default;
};

// The place of a span of a CMake file, as far as it lies on its first line.
Place place_of(const listfile::File& file, listfile::Span span);

// A file as users are shown it: relative to the project's directory if it lies below it.
std::string shown_path(const std::filesystem::path& file, const std::filesystem::path& root);

struct Related {
  Place place;
  std::string message;
};

// One way to fix a fault.
struct Fix {
  std::string summary;  // What the edits do, as an imperative: "link CUDA::cublas to `dot`".
  std::vector<listfile::Edit> edits;
};

struct Finding {
  std::string rule;
  Severity severity = Severity::error;
  Place place;
  std::string message;  // What is wrong: one line, with no full stop.
  std::string help;     // How to fix it. May have several lines.
  std::vector<Related> related;
  std::vector<Fix> fixes;  // Alternatives, best first. `cuweld fix` keeps the first it can prove.

  bool fixable() const { return !fixes.empty(); }
};

bool has_errors(const std::vector<Finding>& findings);

}  // namespace cuweld::report
