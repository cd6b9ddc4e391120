#include "report/finding.h"

#include <algorithm>

#include "os/utf8.h"

namespace cuweld::report {

std::string_view name(Severity severity) {
  switch (severity) {
    case Severity::error:
      return "error";
    case Severity::warning:
      return "warning";
    case Severity::note:
      break;
  }
  return "note";
}

Place place_of(const listfile::File& file, listfile::Span span) {
  const listfile::Position start = file.position(span.begin);
  span.end = std::max(span.begin, std::min(span.end, file.line(start.line).end));
  return {file.path(), start.line, start.column, os::count_characters(file.text(span))};
}

std::string shown_path(const std::filesystem::path& file, const std::filesystem::path& root) {
  const std::filesystem::path relative = file.lexically_normal().lexically_relative(root);
  return (relative.empty() || *relative.begin() == ".." ? file : relative).generic_string();
}

bool has_errors(const std::vector<Finding>& findings) {
  return std::ranges::find(findings, Severity::error, &Finding::severity) != findings.end();
}

}  // namespace cuweld::report
