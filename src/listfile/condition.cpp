#include "listfile/condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "os/text.h"

namespace cuweld::listfile {
namespace {

const Command* innermost(const File& file, const Command& command,
                         std::initializer_list<std::string_view> names) {
  const Command* opener = file.opener_of(command);
  while (opener && !os::is_one_of(opener->name, names)) opener = file.opener_of(*opener);
  return opener;
}

// The tests of one if() block that decide on a command inside it.
std::vector<Condition> branch_of(const Command& block, const Command& command) {
  std::vector<Condition> tests;
  for (const Command* each = &block; each != &command; ++each) {
    if (each->depth != block.depth || !os::is_one_of(each->name, {"if", "elseif", "else"})) {
      continue;
    }
    if (!tests.empty()) tests.back().holds = false;
    if (each->name != "else") tests.push_back({each, true});
  }
  return tests;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::span<const Argument> arguments) : arguments_(arguments) {}

  Expression chain(int depth) {
    Expression left = operand(depth);
    while (at_keyword("AND") || at_keyword("OR")) {
      const Kind kind = at_keyword("AND") ? Kind::conjunction : Kind::disjunction;
      ++at_;
      if (left.kind != kind) left = wrapped(kind, std::move(left));
      left.operands.push_back(operand(depth));
    }
    return left;
  }

 private:
  using Kind = Expression::Kind;

  // Anything nested deeper is kept as one test, so that no file can exhaust the stack.
  static constexpr int max_depth = 64;

  static Expression wrapped(Kind kind, Expression inner) {
    Expression outer{.kind = kind};
    outer.operands.push_back(std::move(inner));
    return outer;
  }

  bool at(TokenKind kind) const { return at_ < arguments_.size() && arguments_[at_].kind == kind; }
  bool at_keyword(std::string_view word) const {
    return at(TokenKind::unquoted) && arguments_[at_].text == word;
  }

  Expression operand(int depth) {
    if (depth < max_depth && at_keyword("NOT")) {
      ++at_;
      return wrapped(Kind::negation, operand(depth + 1));
    }
    if (depth < max_depth && at(TokenKind::open)) {
      ++at_;
      Expression inner = chain(depth + 1);
      if (at(TokenKind::close)) ++at_;
      return inner;
    }
    const std::size_t begin = at_;
    for (int open = 0; at_ < arguments_.size(); ++at_) {
      if (open == 0 && (at(TokenKind::close) || at_keyword("AND") || at_keyword("OR"))) break;
      open += static_cast<int>(at(TokenKind::open)) - static_cast<int>(at(TokenKind::close));
    }
    return {.arguments = arguments_.subspan(begin, at_ - begin)};
  }

  std::span<const Argument> arguments_;
  std::size_t at_ = 0;
};

Expression::Kind kind_of(std::string_view test) {
  const File file({}, fmt::format("if({})", test));
  return file.commands().empty() ? Expression::Kind::test
                                 : parse_expression(file.commands().front().arguments).kind;
}

// Whether a test has an OR outside all parentheses. It need not be the last operator: CMake reads
// `X AND A OR B AND C` as `((X AND A) OR B) AND C`.
bool has_outer_or(std::string_view test) {
  const File file({}, std::string(test));
  int depth = 0;
  return std::ranges::any_of(file.tokens(), [&](const Token& token) {
    depth += static_cast<int>(token.kind == TokenKind::open) -
             static_cast<int>(token.kind == TokenKind::close);
    return depth == 0 && file.text(token.span) == "OR";
  });
}

}  // namespace

std::vector<Condition> conditions_of(const File& file, const Command& command) {
  std::vector<Condition> conditions;
  for (const Command* block = file.opener_of(command); block; block = file.opener_of(*block)) {
    if (block->name != "if") continue;
    const std::vector<Condition> tests = branch_of(*block, command);
    conditions.insert(conditions.begin(), tests.begin(), tests.end());
  }
  return conditions;
}

const Command* definition_around(const File& file, const Command& command) {
  return innermost(file, command, {"function", "macro"});
}

std::vector<const Command*> exits_before(const File& file, const Command& command) {
  std::vector<const Command*> exits;
  for (const Command* each = file.commands().data(); each != &command; ++each) {
    if (!os::is_one_of(each->name, {"return", "continue", "break"})) continue;
    const Command* left = each->name == "return" ? definition_around(file, *each)
                                                 : innermost(file, *each, {"foreach", "while"});
    if (left ? &command < &file.closer_of(*left) : each->name == "return") exits.push_back(each);
  }
  return exits;
}

Expression parse_expression(std::span<const Argument> arguments) {
  return ExpressionParser(arguments).chain(0);
}

std::string negation_of(std::string_view test) {
  const Expression::Kind kind = kind_of(test);
  if (kind == Expression::Kind::negation && test.starts_with("NOT ")) {
    return std::string(test.substr(4));
  }
  return kind == Expression::Kind::test ? fmt::format("NOT {}", test)
                                        : fmt::format("NOT ({})", test);
}

std::string conjunction_of(const std::vector<std::string>& tests) {
  std::vector<std::string> operands;
  for (const std::string& test : tests) {
    const bool is_loose = tests.size() > 1 && has_outer_or(test);
    operands.push_back(is_loose ? fmt::format("({})", test) : test);
  }
  return fmt::format("{}", fmt::join(operands, " AND "));
}

std::string test_of(const File& file, const Command& command) {
  std::string test;
  bool needs_space = false;
  for (const Argument& argument : command.arguments) {
    if (needs_space && argument.kind != TokenKind::close) test += ' ';
    test += file.text(argument.span);
    needs_space = argument.kind != TokenKind::open;
  }
  return test;
}

std::vector<std::string> references_in(std::string_view text) {
  std::vector<std::string> names;
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string_view::npos;) {
    at += 2;
    const std::size_t end = text.find_first_of("${}", at);
    if (end != std::string_view::npos && end > at && text[end] == '}') {
      names.emplace_back(text.substr(at, end - at));
    }
  }
  return names;
}

}  // namespace cuweld::listfile
