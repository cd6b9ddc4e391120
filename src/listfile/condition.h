// The if() tests that decide whether a command runs.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "listfile/syntax.h"

namespace cuweld::listfile {

// An if() or elseif(), and the result that it must have.
struct Condition {
  const Command* test = nullptr;
  bool holds = true;

  bool operator==(const Condition&) const = default;
};

// The conditions for a command to run, outermost first. For an else() or elseif() branch they
// include that every earlier test of the block fails.
std::vector<Condition> conditions_of(const File& file, const Command& command);

// The function() or macro() whose body holds a command, or null.
const Command* definition_around(const File& file, const Command& command);

// The earlier return(), continue() and break() commands that skip a command when they run.
std::vector<const Command*> exits_before(const File& file, const Command& command);

// The arguments of an if(), as a tree.
struct Expression {
  enum class Kind { test, negation, conjunction, disjunction };

  Kind kind = Kind::test;
  std::span<const Argument> arguments;  // Of a test: `USE_CUDA`, or `BACKEND STREQUAL cuda`.
  std::vector<Expression> operands;     // Of the others.
};

// This accepts any arguments. As in CMake, AND and OR have equal precedence and associate left.
Expression parse_expression(std::span<const Argument> arguments);

// These write the arguments of an if(), with no more parentheses than it needs.
std::string negation_of(std::string_view test);
std::string conjunction_of(const std::vector<std::string>& tests);

// The arguments of an if() or elseif() as they are written, on one line.
std::string test_of(const File& file, const Command& command);

// The variables that a text expands as ${NAME}. Computed names, such as ${A_${B}}, are left out.
std::vector<std::string> references_in(std::string_view text);

}  // namespace cuweld::listfile
