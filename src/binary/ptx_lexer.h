#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "binary/bytes.h"
#include "os/utf8.h"

namespace cuweld::binary {

// Splits PTX into tokens, and skips white space and comments.
class PtxLexer {
 public:
  explicit PtxLexer(std::string_view text)
      : text_(text), position_(os::byte_order_mark_size(text)) {}

  std::size_t position() const { return position_; }
  std::string_view since(std::size_t start) const { return text_.substr(start, position_ - start); }

  // Returns a directive, name, number, string or punctuation mark, or an empty view at the end.
  std::string_view next() {
    skip_blanks();
    const std::size_t start = position_;
    if (position_ == text_.size()) return {};
    const char first = text_[position_++];
    if (first == '"') {
      skip_past("\"");
    } else if (first == '.' || is_in_word(first)) {
      // A dot starts the next directive, as in `.extern.func`, unless this is a number.
      const bool is_number = first >= '0' && first <= '9';
      while (position_ < text_.size() &&
             (is_in_word(text_[position_]) || (is_number && text_[position_] == '.'))) {
        ++position_;
      }
    }
    return text_.substr(start, position_ - start);
  }

  std::string_view require_next() {
    const std::string_view token = next();
    if (token.empty()) throw MalformedError("the PTX ends inside a declaration");
    return token;
  }

  void skip_line() { skip_past("\n"); }

  // Skips past the bracket that closes the one just read. Most of the time is spent here, so it
  // scans characters and makes no tokens.
  void skip_group(char open, char close) {
    for (std::size_t depth = 1; depth > 0;) {
      position_ = skip_plain(position_);
      if (position_ == text_.size())
        throw MalformedError("the PTX ends before a bracket is closed");
      if (text_[position_] == '/' && skip_comment()) continue;
      const char letter = text_[position_++];
      if (letter == '"') skip_past("\"");
      if (letter == open) ++depth;
      if (letter == close) --depth;
    }
  }

 private:
  std::size_t skip_plain(std::size_t at) const {
    static constexpr auto is_notable = [] {
      std::array<bool, 256> table{};
      for (const unsigned char letter : std::string_view("/\"(){}")) table[letter] = true;
      return table;
    }();
    while (at < text_.size() && !is_notable[static_cast<unsigned char>(text_[at])]) ++at;
    return at;
  }

  static bool is_in_word(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' || letter == '%';
  }

  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, position_);
    position_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  bool skip_comment() {
    const std::string_view opening = text_.substr(position_, 2);
    if (opening != "//" && opening != "/*") return false;
    position_ += 2;
    if (opening == "/*") {
      skip_past("*/");
    } else {
      position_ = std::min(text_.find_first_of("\r\n", position_), text_.size());
    }
    return true;
  }

  void skip_blanks() {
    while (position_ < text_.size()) {
      if (static_cast<unsigned char>(text_[position_]) <= ' ') {
        ++position_;
      } else if (!skip_comment()) {
        return;
      }
    }
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace cuweld::binary
