// The syntax of CMake files, with nothing lost: every byte belongs to exactly one token.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::listfile {

// The bytes [begin, end) of a file.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool operator==(const Span&) const = default;
};

// Both count from 1. A column counts characters, and a byte-order mark is not one.
struct Position {
  int line = 0;
  int column = 0;
};

enum class TokenKind {
  byte_order_mark,
  space,
  line_end,
  comment,  // A line comment without its line end, or a bracket comment.
  open,
  close,
  unquoted,
  quoted,
  bracketed,
  malformed,  // An unterminated quote or bracket, to the end of the file, or a stray byte.
};

struct Token {
  TokenKind kind;
  Span span;
};

// One argument as written. As in CMake and its trace, a nested parenthesis is an argument too.
struct Argument {
  TokenKind kind;    // unquoted, quoted, bracketed, open or close.
  Span span;         // With the quotes or brackets.
  Span inside;       // Without them.
  std::string text;  // The bytes of `inside`: no escape or variable is evaluated.
};

struct Command {
  std::string name;  // In lower case.
  Span span;         // From the name to the closing parenthesis.
  int line = 0;      // Of the name, which is the line that CMake's trace and backtraces give.
  int depth = 0;  // The number of if, foreach, while, function, macro and block bodies around it.
  std::vector<Argument> arguments;

  // The first argument with exactly this text, or null.
  const Argument* find(std::string_view text) const;
};

struct SyntaxError {
  Span span;
  std::string message;
};

class File {
 public:
  // This accepts any bytes and never fails. `path` is used only to name the file in edits.
  File(std::filesystem::path path, std::string text);

  const std::filesystem::path& path() const { return path_; }
  const std::string& text() const { return text_; }
  std::string_view text(Span span) const;

  const std::vector<Token>& tokens() const { return tokens_; }

  // The commands in order. After a syntax error, there are only the commands before it.
  const std::vector<Command>& commands() const { return commands_; }

  // The first error that CMake would report, which may be an unbalanced block.
  const std::optional<SyntaxError>& error() const { return error_; }

  // The command that covers a line, or null.
  const Command* command_at(int line) const;

  // The command that opens the innermost block around one of this file's commands, or null.
  const Command* opener_of(const Command& command) const;

  // The endif, endfunction and so on of a command that opens a block; else the command itself.
  const Command& closer_of(const Command& command) const;

  int line_of(std::size_t offset) const;
  Position position(std::size_t offset) const;

  // A line without its line end. Empty past the end of the file.
  Span line(int number) const;

 private:
  // Indices into commands_. A command with no opener or no closer has its own index there.
  struct Nesting {
    std::size_t opener;
    std::size_t closer;
  };

  void match_blocks();
  const Nesting& nesting_of(const Command& command) const;

  std::filesystem::path path_;
  std::string text_;
  std::vector<std::size_t> line_starts_;
  std::vector<Token> tokens_;
  std::vector<Command> commands_;
  std::vector<Nesting> nesting_;
  std::optional<SyntaxError> error_;
};

}  // namespace cuweld::listfile
