#include "listfile/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "listfile/lexer.h"
#include "os/text.h"
#include "os/utf8.h"

namespace cuweld::listfile {
namespace {

bool is_identifier(std::string_view word) {
  return !std::isdigit(static_cast<unsigned char>(word.front())) &&
         std::ranges::all_of(word, os::is_name_character);
}

bool opens_block(std::string_view name) {
  return os::is_one_of(name, {"if", "foreach", "while", "function", "macro", "block"});
}

// The name of the block that a command continues or ends, or nothing.
std::string_view block_of(std::string_view name) {
  if (name == "else" || name == "elseif") return "if";
  return name.starts_with("end") && opens_block(name.substr(3)) ? name.substr(3) : "";
}

// Groups tokens into commands. Throws the first SyntaxError.
class Parser {
 public:
  explicit Parser(const File& file) : file_(file), tokens_(file.tokens()) {}

  std::optional<Command> next_command() {
    for (; at_ < tokens_.size(); ++at_) {
      const Token& token = tokens_[at_];
      if (token.kind == TokenKind::space || token.kind == TokenKind::byte_order_mark) continue;
      if (token.kind != TokenKind::line_end && token.kind != TokenKind::comment) return command();
      at_line_start_ = token.kind == TokenKind::line_end;
    }
    return std::nullopt;
  }

 private:
  Command command() {
    const Token name = tokens_[at_++];
    if (name.kind == TokenKind::malformed) throw_malformed(name);
    if (name.kind == TokenKind::close) throw SyntaxError{name.span, "this `)` closes nothing"};
    if (name.kind != TokenKind::unquoted || !is_identifier(file_.text(name.span))) {
      throw SyntaxError{name.span, "expected the name of a command"};
    }
    if (!std::exchange(at_line_start_, false)) {
      throw SyntaxError{name.span, "a command must start on a line of its own"};
    }
    if (at_ < tokens_.size() && tokens_[at_].kind == TokenKind::space) ++at_;
    if (at_ == tokens_.size() || tokens_[at_++].kind != TokenKind::open) {
      throw SyntaxError{name.span, fmt::format("expected `(` after `{}`", file_.text(name.span))};
    }

    Command result{.name = os::lower_case(std::string(file_.text(name.span))),
                   .span = name.span,
                   .line = file_.line_of(name.span.begin)};
    read_arguments(result);
    return result;
  }

  void read_arguments(Command& command) {
    for (int depth = 1; at_ < tokens_.size(); ++at_) {
      const Token& token = tokens_[at_];
      if (token.kind == TokenKind::malformed) {
        check_unclosed_quote(command);
        throw_malformed(token);
      }
      if (token.kind == TokenKind::open) ++depth;
      if (token.kind == TokenKind::close && --depth == 0) {
        command.span.end = tokens_[at_++].span.end;
        return;
      }
      if (token.kind != TokenKind::space && token.kind != TokenKind::line_end &&
          token.kind != TokenKind::comment) {
        require_separation(tokens_[at_ - 1], token);
        command.arguments.push_back(argument(token));
      }
    }
    check_unclosed_quote(command);
    throw SyntaxError{command.span,
                      fmt::format("`{}(` is never closed by a `)`", file_.text(command.span))};
  }

  Argument argument(const Token& token) const {
    std::size_t delimiter = token.kind == TokenKind::quoted ? 1 : 0;
    if (token.kind == TokenKind::bracketed) delimiter = file_.text(token.span).find('[', 1) + 1;
    const Span inside{token.span.begin + delimiter, token.span.end - delimiter};
    return {token.kind, token.span, inside, std::string(file_.text(inside))};
  }

  // Where no bracket is involved, CMake only warns about arguments that touch.
  static void require_separation(const Token& previous, const Token& token) {
    if (token.kind == TokenKind::open || token.kind == TokenKind::close) return;
    const bool after_bracket =
        previous.kind == TokenKind::bracketed || previous.kind == TokenKind::comment;
    const bool after_argument = previous.kind == TokenKind::unquoted ||
                                previous.kind == TokenKind::quoted ||
                                previous.kind == TokenKind::close;
    if (after_bracket || (after_argument && token.kind == TokenKind::bracketed)) {
      throw SyntaxError{token.span, "this argument needs a space before it"};
    }
  }

  // One missing quote swaps the inside and outside of all later strings, so CMake reports an error
  // far below. The real cause is the first string that runs past the end of its line.
  void check_unclosed_quote(const Command& command) const {
    for (const Argument& argument : command.arguments) {
      const std::string_view first_line =
          std::string_view(argument.text).substr(0, argument.text.find_first_of("\r\n"));
      if (argument.kind == TokenKind::quoted && first_line.size() < argument.text.size() &&
          first_line.ends_with(')')) {
        throw SyntaxError{argument.span, "this quote is not closed on its line"};
      }
    }
  }

  [[noreturn]] void throw_malformed(const Token& token) const {
    switch (file_.text(token.span).front()) {
      case '"':
        throw SyntaxError{token.span, "this quote is never closed"};
      case '[':
      case '#':
        throw SyntaxError{token.span, "this bracket is never closed"};
      case '\\':
        throw SyntaxError{token.span, "a backslash continues a line only inside quotes"};
      default:
        throw SyntaxError{token.span, "a CMake file cannot hold a null byte"};
    }
  }

  const File& file_;
  const std::vector<Token>& tokens_;
  std::size_t at_ = 0;
  bool at_line_start_ = true;
};

}  // namespace

const Argument* Command::find(std::string_view text) const {
  const auto found = std::ranges::find(arguments, text, &Argument::text);
  return found == arguments.end() ? nullptr : &*found;
}

File::File(std::filesystem::path path, std::string text)
    : path_(std::move(path)), text_(std::move(text)), tokens_(tokenize(text_)) {
  const bool marked = !tokens_.empty() && tokens_.front().kind == TokenKind::byte_order_mark;
  line_starts_.push_back(marked ? tokens_.front().span.end : 0);
  for (std::size_t offset = 0; offset < text_.size(); ++offset) {
    if (text_[offset] == '\n') line_starts_.push_back(offset + 1);
  }

  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
    error_ = {{0, 2}, "this file is saved as UTF-16, and CMake reads only UTF-8"};
    return;
  }
  try {
    Parser parser(*this);
    while (auto command = parser.next_command()) commands_.push_back(std::move(*command));
  } catch (const SyntaxError& error) {
    error_ = error;
  }
  match_blocks();
}

void File::match_blocks() {
  const auto report = [this](const Command& command, std::string message) {
    if (error_) return;
    error_ = {{command.span.begin, command.span.begin + command.name.size()}, std::move(message)};
  };
  struct Block {
    std::size_t opener;
    bool had_else = false;
  };
  std::vector<Block> open;
  for (std::size_t index = 0; index < commands_.size(); ++index) {
    Command& command = commands_[index];
    const std::string_view block = block_of(command.name);
    std::optional<Block> continued;
    if (opens_block(command.name)) {
      continued = {index};
    } else if (!block.empty() && open.empty()) {
      report(command, fmt::format("this `{}` has no `{}`", command.name, block));
    } else if (!block.empty() && commands_[open.back().opener].name != block) {
      const Command& inner = commands_[open.back().opener];
      report(inner, fmt::format("this `{0}` needs its `end{0}` before the `{1}` on line {2}",
                                inner.name, command.name, command.line));
    } else if (command.name.starts_with("else") && !block.empty()) {
      if (open.back().had_else) report(command, "this branch comes after the `else`");
      continued = {open.back().opener, command.name == "else"};
      open.pop_back();
    } else if (!block.empty()) {
      nesting_[open.back().opener].closer = index;
      open.pop_back();
    }
    command.depth = static_cast<int>(open.size());
    nesting_.push_back({open.empty() ? index : open.back().opener, index});
    if (continued) open.push_back(*continued);
  }
  if (!open.empty()) {
    const Command& inner = commands_[open.back().opener];
    report(inner, fmt::format("this `{0}` has no `end{0}`", inner.name));
  }
}

std::string_view File::text(Span span) const {
  return std::string_view(text_).substr(span.begin, span.size());
}

const Command* File::command_at(int line) const {
  const auto after = std::ranges::upper_bound(commands_, line, {}, &Command::line);
  if (after == commands_.begin()) return nullptr;
  const Command& command = *std::prev(after);
  return line <= line_of(command.span.end - 1) ? &command : nullptr;
}

const File::Nesting& File::nesting_of(const Command& command) const {
  return nesting_.at(static_cast<std::size_t>(&command - commands_.data()));
}

const Command* File::opener_of(const Command& command) const {
  const Command* opener = &commands_[nesting_of(command).opener];
  return opener == &command ? nullptr : opener;
}

const Command& File::closer_of(const Command& command) const {
  return commands_[nesting_of(command).closer];
}

int File::line_of(std::size_t offset) const {
  const auto after = std::ranges::upper_bound(line_starts_, offset);
  return std::max(1, static_cast<int>(after - line_starts_.begin()));
}

Position File::position(std::size_t offset) const {
  const int number = line_of(offset);
  return {number, 1 + os::count_characters(text({std::min(line(number).begin, offset), offset}))};
}

Span File::line(int number) const {
  const auto index = static_cast<std::size_t>(number - 1);
  if (index >= line_starts_.size()) return {text_.size(), text_.size()};
  if (index + 1 == line_starts_.size()) return {line_starts_[index], text_.size()};
  Span span{line_starts_[index], line_starts_[index + 1] - 1};
  if (text(span).ends_with('\r')) --span.end;
  return span;
}

}  // namespace cuweld::listfile
