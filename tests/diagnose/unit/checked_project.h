// Runs the rules on a recording. tests/project/record.py says how to make or change one.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "diagnose/diagnose.h"
#include "os/files.h"
#include "project/recorded_project.h"

namespace cuweld::diagnose {

class CheckedProject {
  project::RecordedProject recording_;  // First, since the members below refer to it.

 public:
  const Project& project;
  const std::vector<report::Finding> findings;

  explicit CheckedProject(const std::string& name, const Options& options = {.gpu = 90})
      : recording_("diagnose/unit/recordings/" + name + ".txt"),
        project(*recording_),
        findings(diagnose(project, options)) {}

  // Each finding as "warning misspelt-name CMakeLists.txt:3", in the order of the report.
  std::vector<std::string> headlines() const {
    std::vector<std::string> lines;
    for (const report::Finding& finding : findings) {
      lines.push_back(
          fmt::format("{} {} {}", name(finding.severity), finding.rule, where(finding.place)));
    }
    return lines;
  }

  // The first finding of a rule.
  const report::Finding& finding(std::string_view rule) const {
    return findings.at(std::ranges::find(findings, rule, &report::Finding::rule) -
                       findings.begin());
  }

  std::vector<std::string> related(std::string_view rule) const {
    std::vector<std::string> places;
    for (const report::Related& each : finding(rule).related) places.push_back(where(each.place));
    return places;
  }

  // The lines that edits of one file remove, after "-", and then those that they add, after "+".
  std::string diff(const Edits& edits) const {
    if (edits.empty()) return "no edits";
    const std::string text = os::read_file(edits.front().file);
    const std::vector<std::string> before = os::split(text, "\n");
    const std::vector<std::string> after = os::split(listfile::apply(text, edits).value(), "\n");
    const auto start = std::ranges::mismatch(before, after);
    const auto end = std::mismatch(before.rbegin(), std::reverse_iterator(start.in1),
                                   after.rbegin(), std::reverse_iterator(start.in2));
    std::string lines;
    for (auto line = start.in1; line != end.first.base(); ++line) lines += "-" + *line + "\n";
    for (auto line = start.in2; line != end.second.base(); ++line) lines += "+" + *line + "\n";
    return lines;
  }

  // The diff of the best fix of a rule's first finding.
  std::string fix(std::string_view rule) const { return diff(finding(rule).fixes.at(0).edits); }

  // The first call that ran from a line of the top CMakeLists.txt.
  const Call& call_at(int line) const {
    for (const Call& call : project.trace().calls()) {
      if (call.line == line && call.script == project.trace().directories().front().script)
        return call;
    }
    throw std::out_of_range("no call ran from that line");
  }

 private:
  std::string where(const Place& place) const {
    return fmt::format("{}:{}", report::shown_path(place.file, project.run().source), place.line);
  }
};

}  // namespace cuweld::diagnose
