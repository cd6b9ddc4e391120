#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "os/error.h"
#include "os/files.h"
#include "os/units.h"
#include "os/utf8.h"
#include "report/write.h"

namespace cuweld::report {
namespace {

using Characters = std::vector<std::string>;

// Generated code can have lines of any length. Only this many characters are shown.
constexpr std::size_t widest_excerpt = 160;

constexpr std::string_view bold = "1";
constexpr std::string_view blue = "1;34";

std::string_view colour_of(Severity severity) {
  if (severity == Severity::error) return "1;31";
  return severity == Severity::warning ? "1;33" : "1;36";
}

bool is_blank(const std::string& character) { return character == " " || character == "\t"; }

// The characters [first, second) of a line that a place covers.
std::pair<std::size_t, std::size_t> marked_range(const Characters& line, const Place& place) {
  const auto index = [&](Characters::const_iterator at) {
    return static_cast<std::size_t>(at - line.begin());
  };
  if (place.column <= 0) {
    return {index(std::ranges::find_if_not(line, is_blank)), line.size()};
  }
  const auto begin = line.begin() + std::min<std::ptrdiff_t>(place.column - 1, std::ssize(line));
  if (place.length > 0) return {index(begin), std::min(index(begin) + place.length, line.size())};
  return {index(begin), index(std::find_if(begin, line.end(), [](const std::string& character) {
            return character.find_first_of(" \t(),;") != std::string::npos;
          }))};
}

class Printer {
 public:
  Printer(const std::filesystem::path& root, bool colour) : root_(root), colour_(colour) {}

  std::string print(const Finding& finding) {
    int last_line = finding.place.line;
    for (const Related& related : finding.related) {
      last_line = std::max(last_line, related.place.line);
    }
    gutter_ = std::string(std::to_string(last_line).size(), ' ');

    const std::string_view colour = colour_of(finding.severity);
    std::string text = paint(colour, fmt::format("{}[{}]", name(finding.severity), finding.rule)) +
                       paint(bold, ": " + printable(finding.message)) + "\n" +
                       excerpt("-->", finding.place, '^', colour, "");
    for (const Related& related : finding.related) {
      text += excerpt(":::", related.place, '-', blue, printable(related.message));
    }
    if (!finding.help.empty()) text += remark("help", finding.help);
    if (finding.fixable()) text += remark("fix", "`cuweld fix` will " + finding.fixes[0].summary);
    return text + "\n";
  }

  std::string print(const Warning& warning) const {
    return paint(colour_of(Severity::warning), "warning") +
           paint(bold, ": " + printable(warning.message)) + "\n" + remark("help", warning.help) +
           "\n";
  }

 private:
  std::string paint(std::string_view code, std::string_view text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
  }

  std::string remark(std::string_view label, std::string_view body) const {
    std::string text = fmt::format("{} {} {}: ", gutter_, paint(blue, "="), paint(bold, label));
    for (const char c : printable(body)) {
      text += c;
      if (c == '\n') text.append(gutter_.size() + label.size() + 5, ' ');
    }
    return text + "\n";
  }

  std::string excerpt(std::string_view arrow, const Place& place, char mark,
                      std::string_view colour, const std::string& label) {
    if (place.file.empty()) return label.empty() ? "" : remark("note", label);
    std::string where = printable(shown_path(place.file, root_));
    if (place.line > 0) where += fmt::format(":{}", place.line);
    if (place.line > 0 && place.column > 0) where += fmt::format(":{}", place.column);
    const std::string heading = fmt::format("{}{} {}", gutter_, paint(blue, arrow), where);
    const Characters line = line_at(place);
    if (line.empty()) return heading + (label.empty() ? "" : ": " + label) + "\n";

    const auto [begin, end] = marked_range(line, place);
    const std::size_t first =
        begin > widest_excerpt / 2 && line.size() > widest_excerpt ? begin - widest_excerpt / 4 : 0;
    const std::size_t last = std::min(line.size(), first + widest_excerpt);
    std::string shown = first > 0 ? "..." : "";
    std::size_t offset = shown.size();
    std::size_t marks = 0;
    for (std::size_t index = first; index < last; ++index) {
      const bool is_tab = line[index] == "\t";
      shown += is_tab ? "    " : line[index];
      if (index < end) (index < begin ? offset : marks) += is_tab ? 4 : 1;
    }
    if (last < line.size()) shown += "...";

    const std::string bar = paint(blue, gutter_ + " |");
    const std::string marker =
        std::string(std::max<std::size_t>(marks, 1), mark) + (label.empty() ? "" : " " + label);
    return fmt::format("{}\n{}\n{} {}\n{} {}{}\n", heading, bar,
                       paint(blue, fmt::format("{:>{}} |", place.line, gutter_.size())), shown, bar,
                       std::string(offset, ' '), paint(colour, marker));
  }

  // Empty if the file or the line is gone: the finding is still worth printing.
  Characters line_at(const Place& place) {
    auto found = files_.find(place.file);
    if (found == files_.end()) {
      std::string bytes;
      try {
        bytes = os::read_file(root_ / place.file);
      } catch (const os::Error&) {
        return {};
      }
      found = files_.try_emplace(place.file, place.file, std::move(bytes)).first;
    }
    return os::split_characters(printable(found->second.text(found->second.line(place.line))));
  }

  const std::filesystem::path& root_;
  bool colour_;
  std::string gutter_ = " ";
  std::map<std::filesystem::path, listfile::File> files_;
};

std::string counted(const std::vector<std::string>& names, std::string_view noun) {
  if (names.empty()) return fmt::format("no {}", noun);
  return fmt::format("{} ({})", os::format_count(names.size(), noun), abridged(names));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7F; },
      '?');
  return result;
}

std::string as_text(const std::vector<Finding>& findings, const std::filesystem::path& root,
                    bool colour) {
  Printer printer(root, colour);
  std::string text;
  for (const Finding& finding : findings) text += printer.print(finding);
  return text;
}

std::string abridged(std::vector<std::string> names) {
  constexpr std::size_t most = 4;
  if (names.size() > most) {
    names[most - 1] = fmt::format("and {} more", names.size() - most + 1);
    names.resize(most);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string as_text(const std::vector<Warning>& warnings, bool colour) {
  const std::filesystem::path no_root;
  const Printer printer(no_root, colour);
  std::string text;
  for (const Warning& warning : warnings) text += printer.print(warning);
  return text;
}

std::string describe(const Summary& summary) {
  if (!summary.configured) return "judged the CMake code up to its failure, and no compile command";
  std::string text = fmt::format("judged {} and {}", counted(summary.targets, "target"),
                                 counted(summary.cuda_files, "CUDA file"));
  if (!summary.architectures.empty()) {
    std::vector<std::string> names = summary.architectures;
    std::ranges::replace(names, std::string("default"),
                         std::string("the compiler's default architecture"));
    text += fmt::format(", for {}", fmt::join(names, ", "));
  }
  return printable(text);
}

std::string tally(const std::vector<Finding>& findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    if (const auto count = std::ranges::count(findings, severity, &Finding::severity)) {
      parts.push_back(os::format_count(count, name(severity)));
    }
  }
  return parts.empty() ? "no findings" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace cuweld::report
