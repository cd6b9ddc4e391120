// Findings for people and for programs. `root` is the project's folder: files below it are named
// relative to it. Bytes that are not UTF-8 never make the JSON invalid.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "report/finding.h"
#include "report/summary.h"

namespace cuweld::report {

// Control characters in a user's file must not drive the terminal.
std::string printable(std::string_view text);

// As rustc prints: the line, a caret, the related places and the cure. Reads the lines from disk.
std::string as_text(const std::vector<Finding>& findings, const std::filesystem::path& root,
                    bool colour);

// "2 errors, 1 note", or "no findings".
std::string tally(const std::vector<Finding>& findings);

std::string as_json(const std::vector<Finding>& findings, const std::filesystem::path& root,
                    const Summary& summary = {});

// What `cuweld fix` mended, each with the fix that it made, and what it left.
std::string repair_as_json(const std::vector<Finding>& mended, const std::vector<Finding>& left,
                           const std::filesystem::path& root);

struct RuleDescription {
  std::string name;
  std::string summary;
  std::string explanation;  // Markdown.
};

// SARIF 2.1.0.
std::string as_sarif(const std::vector<Finding>& findings, const std::filesystem::path& root,
                     const std::vector<RuleDescription>& rules, std::string_view version,
                     const Summary& summary = {});

}  // namespace cuweld::report
