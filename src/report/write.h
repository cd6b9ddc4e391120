// Formats findings as text, JSON and SARIF. `root` is the project's directory, and files below it
// are named relative to it. Bytes that are not UTF-8 never make the JSON invalid.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "report/finding.h"
#include "report/summary.h"

namespace cuweld::report {

// Replaces control characters, so that text from a user's file cannot drive the terminal.
std::string printable(std::string_view text);

// In the style of rustc: the source line, a caret, the related places and the help. The source
// lines are read from disk.
std::string as_text(const std::vector<Finding>& findings, const std::filesystem::path& root,
                    bool colour);

// "2 errors, 1 note", or "no findings".
std::string tally(const std::vector<Finding>& findings);

std::string as_json(const std::vector<Finding>& findings, const std::filesystem::path& root,
                    const Summary& summary = {});

// The findings that `cuweld fix` fixed, each with its fix, and those that it left.
std::string repair_as_json(const std::vector<Finding>& fixed, const std::vector<Finding>& left,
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
