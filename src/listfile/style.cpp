#include "listfile/style.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "os/text.h"

namespace cuweld::listfile {
namespace {

template <typename Predicate>
bool most_commands(const File& file, Predicate predicate) {
  return 2 * std::ranges::count_if(file.commands(), predicate) > std::ssize(file.commands());
}

// The bodies of blocks show the indentation best. Wrapped arguments are only a fallback, because
// they are often aligned instead.
std::optional<std::string_view> indentation_step(const File& file) {
  for (const Command& command : file.commands()) {
    const std::string_view margin = margin_at(file, command.span.begin);
    if (command.depth == 1 && !margin.empty()) return margin;
  }
  constexpr std::size_t widest_step = 8;
  for (const Command& command : file.commands()) {
    const std::string_view margin = margin_at(file, command.span.end - 1);
    if (command.depth == 0 && !margin.empty() && margin.size() <= widest_step) return margin;
  }
  return std::nullopt;
}

}  // namespace

std::string_view margin_at(const File& file, std::size_t offset) {
  const std::string_view line = file.text(file.line(file.line_of(offset)));
  return line.substr(0, line.find_first_not_of(" \t"));
}

Style::Style(const File& file) {
  std::ptrdiff_t crlf_lead = 0;
  for (const Token& token : file.tokens()) {
    if (token.kind == TokenKind::line_end) crlf_lead += token.span.size() == 2 ? 1 : -1;
  }
  if (crlf_lead > 0) line_end = "\r\n";
  if (const auto step = indentation_step(file)) indentation = *step;
  upper_case = most_commands(file, [&](const Command& command) {
    const std::string_view name = file.text(command.span).substr(0, command.name.size());
    return std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); });
  });
  space_before_parenthesis = most_commands(file, [&](const Command& command) {
    return file.text(command.span)[command.name.size()] != '(';
  });
}

std::string Style::command_name(std::string_view name) const {
  return upper_case ? os::upper_case(std::string(name)) : std::string(name);
}

std::string Style::format(std::string_view code, std::string_view margin) const {
  const File snippet({}, std::string(code));
  auto command = snippet.commands().begin();
  std::string result;
  bool at_line_start = false;
  for (const Token& token : snippet.tokens()) {
    const std::string_view text = snippet.text(token.span);
    if (at_line_start && token.kind != TokenKind::line_end) result += margin;
    if (token.kind == TokenKind::line_end) {
      result += line_end;
    } else if (token.kind == TokenKind::space && at_line_start) {
      for (const char c : text) result += c == '\t' ? indentation : std::string(1, c);
    } else if (command != snippet.commands().end() && command->span.begin == token.span.begin) {
      result += command_name(text) + (space_before_parenthesis ? " " : "");
      ++command;
    } else {
      result += text;
    }
    at_line_start = token.kind == TokenKind::line_end;
  }
  return result;
}

}  // namespace cuweld::listfile
