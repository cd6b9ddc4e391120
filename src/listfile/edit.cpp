#include "listfile/edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "listfile/style.h"

namespace cuweld::listfile {
namespace {

// The first token from an offset on that is not a space. Past the end, an empty line end.
Token token_after(const File& file, std::size_t offset) {
  auto token = std::ranges::lower_bound(file.tokens(), offset, {},
                                        [](const Token& each) { return each.span.begin; });
  if (token != file.tokens().end() && token->kind == TokenKind::space) ++token;
  if (token != file.tokens().end()) return *token;
  return {TokenKind::line_end, {file.text().size(), file.text().size()}};
}

// The last token before an offset that is not a space. Before the start, an empty line end.
Token token_before(const File& file, std::size_t offset) {
  auto token = std::make_reverse_iterator(std::ranges::upper_bound(
      file.tokens(), offset, {}, [](const Token& each) { return each.span.end; }));
  if (token != file.tokens().rend() && token->kind == TokenKind::space) ++token;
  if (token == file.tokens().rend() || token->kind == TokenKind::byte_order_mark) {
    return {TokenKind::line_end, {file.line(1).begin, file.line(1).begin}};
  }
  return *token;
}

Token token_after_comments(const File& file, std::size_t offset) {
  Token token = token_after(file, offset);
  while (token.kind == TokenKind::comment) token = token_after(file, token.span.end);
  return token;
}

bool starts_line(const File& file, Span span) {
  return token_before(file, span.begin).kind == TokenKind::line_end;
}

// What goes between an argument and a new neighbour.
std::string separator_at(const File& file, const Argument& argument) {
  const TokenKind next = token_after_comments(file, argument.span.end).kind;
  if (!starts_line(file, argument.span) ||
      (next != TokenKind::line_end && next != TokenKind::close)) {
    return " ";
  }
  return Style(file).line_end + std::string(margin_at(file, argument.span.begin));
}

// The margin for a new command beside `command`, on the side where `neighbour` is. That side may
// be the inside of a block.
std::string margin_beside(const File& file, const Command& command, const Command* neighbour) {
  const Command* deepest = &command;
  if (neighbour && neighbour->depth > command.depth) {
    deepest = neighbour;
    while (deepest->depth > command.depth + 1) deepest = file.opener_of(*deepest);
  }
  return std::string(margin_at(file, deepest->span.begin));
}

// Where the comment lines directly above a command begin. Comments at the very top are the file's
// heading, and belong to no command.
std::size_t start_of_leading_comments(const File& file, const Command& command) {
  const Token own_start = token_before(file, command.span.begin);
  for (Token start = own_start; start.span.size() > 0;) {
    const Token above = token_before(file, start.span.begin);
    if (above.kind != TokenKind::comment || !starts_line(file, above.span)) return start.span.end;
    start = token_before(file, above.span.begin);
  }
  return own_start.span.end;
}

Edit insertion(const File& file, std::size_t offset, std::string text) {
  return {file.path(), {offset, offset}, std::move(text)};
}

// Puts code at the start of a line, or at the end of a file whose last line has no line end.
Edit insert_lines(const File& file, std::size_t offset, std::string_view code,
                  const std::string& margin) {
  const Style style(file);
  const std::string lines = margin + style.format(code, margin);
  const bool at_line_start = offset == file.line(file.line_of(offset)).begin;
  return insertion(file, offset, at_line_start ? lines + style.line_end : style.line_end + lines);
}

Edit remove_span(const File& file, Span span) {
  const Token before = token_before(file, span.begin);
  const Token after = token_after(file, span.end);
  if (before.kind == TokenKind::line_end && after.kind == TokenKind::line_end) {
    return {file.path(), {before.span.end, after.span.end}, ""};
  }
  if (before.kind == TokenKind::line_end && after.kind == TokenKind::close) {
    const Token above = token_before(file, before.span.begin);
    if (above.kind != TokenKind::comment && above.kind != TokenKind::line_end) {
      return {file.path(), {above.span.end, span.end}, ""};
    }
  }
  if (before.kind == TokenKind::line_end || before.kind == TokenKind::open) {
    return {file.path(), {span.begin, after.span.begin}, ""};
  }
  const bool touches_next = after.span.begin == span.end && after.kind != TokenKind::close &&
                            after.kind != TokenKind::line_end;
  return {file.path(), {touches_next ? span.begin : before.span.end, span.end}, ""};
}

}  // namespace

std::optional<std::string> apply(std::string_view text, std::vector<Edit> edits) {
  std::ranges::stable_sort(
      edits, {}, [](const Edit& edit) { return std::tuple(edit.span.begin, edit.span.end); });
  std::string result;
  std::size_t copied = 0;
  bool in_deletion = false;
  auto first_here = edits.begin();
  for (auto edit = edits.begin(); edit != edits.end(); ++edit) {
    if (edit->span.begin > edit->span.end || edit->span.end > text.size()) return std::nullopt;
    if (edit->span != first_here->span) first_here = edit;
    if (std::find(first_here, edit, *edit) != edit) continue;
    if (edit->span.begin >= copied) {
      result += text.substr(copied, edit->span.begin - copied);
    } else if (!in_deletion || !edit->text.empty()) {
      return std::nullopt;
    }
    result += edit->text;
    copied = std::max(copied, edit->span.end);
    in_deletion = edit->text.empty();
  }
  return result.append(text.substr(copied));
}

std::string literal(std::string_view value) {
  if (!value.empty() && value.find_first_of(" \t\r\n()#\"\\;$[]") == std::string_view::npos) {
    return std::string(value);
  }
  std::string result = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\' || c == '$') result += '\\';
    result += c == '\r' ? "\\r" : c == '\n' ? "\\n" : std::string(1, c);
  }
  return result + '"';
}

Edit insert_before(const File& file, const Command& command, std::string_view code) {
  const Command* previous = &command == file.commands().data() ? nullptr : &command - 1;
  return insert_lines(file, start_of_leading_comments(file, command), code,
                      margin_beside(file, command, previous));
}

Edit insert_after(const File& file, const Command& command, std::string_view code) {
  const Command* next = &command == &file.commands().back() ? nullptr : &command + 1;
  return insert_lines(file, token_after_comments(file, command.span.end).span.end, code,
                      margin_beside(file, command, next));
}

Edit append(const File& file, std::string_view code) {
  return insert_lines(file, file.text().size(), code, "");
}

Edit replace(const File& file, const Command& command, std::string_view code) {
  return {file.path(), command.span, Style(file).format(code, margin_at(file, command.span.begin))};
}

Edit rename(const File& file, const Command& command, std::string_view name) {
  const Span span{command.span.begin, command.span.begin + command.name.size()};
  return {file.path(), span, Style(file).command_name(name)};
}

Edit remove(const File& file, const Command& command) { return remove_span(file, command.span); }

Edit insert_before(const File& file, const Argument& argument,
                   const std::vector<std::string>& arguments) {
  const std::string separator = separator_at(file, argument);
  return insertion(file, argument.span.begin,
                   fmt::format("{}{}", fmt::join(arguments, separator), separator));
}

Edit insert_after(const File& file, const Argument& argument,
                  const std::vector<std::string>& arguments) {
  const std::string separator = separator_at(file, argument);
  // A comment stays on the line of the argument that it is about.
  const Token next = token_after(file, argument.span.end);
  const bool keeps_comment = separator != " " && next.kind == TokenKind::comment;
  return insertion(file, keeps_comment ? next.span.end : argument.span.end,
                   fmt::format("{}{}", separator, fmt::join(arguments, separator)));
}

Edit append(const File& file, const Command& command, const std::vector<std::string>& arguments) {
  if (!command.arguments.empty()) return insert_after(file, command.arguments.back(), arguments);
  return insertion(file, file.text().find('(', command.span.begin) + 1,
                   fmt::format("{}", fmt::join(arguments, " ")));
}

Edit replace(const File& file, const Argument& argument, std::string_view written) {
  return {file.path(), argument.span, std::string(written)};
}

Edit remove(const File& file, const Argument& argument) { return remove_span(file, argument.span); }

}  // namespace cuweld::listfile
