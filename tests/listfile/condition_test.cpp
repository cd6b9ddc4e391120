#include "listfile/condition.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace cuweld::listfile {
namespace {

// Each variable is true if its name is a capital letter.
bool evaluate(const Expression& expression) {
  using enum Expression::Kind;
  if (expression.kind == test) return std::isupper(expression.arguments[0].text[0]) != 0;
  if (expression.kind == negation) return !evaluate(expression.operands[0]);
  return expression.kind == conjunction ? std::ranges::all_of(expression.operands, evaluate)
                                        : std::ranges::any_of(expression.operands, evaluate);
}

bool holds(const std::string& test) {
  const File file({}, fmt::format("if({})", test));
  return evaluate(parse_expression(file.commands().at(0).arguments));
}

std::string any_test(int depth) {
  const int form = *rc::gen::inRange(0, depth == 0 ? 1 : 4);
  if (form == 0) return *rc::gen::element<std::string>("A", "b", "C STREQUAL x", "d MATCHES \"(\"");
  const std::string left = any_test(depth - 1);
  if (form == 1) return "NOT (" + left + ")";
  return left + (form == 2 ? " AND " : " OR ") + any_test(depth - 1);
}

TEST(Condition, AndBindsNoTighterThanOr) {
  EXPECT_FALSE(holds("A OR B AND c"));
  EXPECT_TRUE(holds("A OR (B AND c)"));
  EXPECT_TRUE(holds("NOT a AND B"));
}

RC_GTEST_PROP(Condition, WrittenTestsMeanWhatTheyShould, ()) {
  const std::string one = any_test(3);
  const std::string other = any_test(3);
  RC_ASSERT(holds(negation_of(one)) == !holds(one));
  RC_ASSERT(holds(conjunction_of({one, other})) == (holds(one) && holds(other)));
}

RC_GTEST_PROP(Condition, AnyArgumentsParse, ()) {
  std::string text;
  for (int count = *rc::gen::inRange(0, 12); count > 0; --count) {
    text += *rc::gen::element<std::string>("NOT ", "AND ", "OR ", "(", ")", "x ");
  }
  const File file({}, "if(" + text + std::string(12, ')'));
  const Expression expression = parse_expression(file.commands().at(0).arguments);
  RC_ASSERT(expression.operands.empty() == (expression.kind == Expression::Kind::test));
}

TEST(Condition, ABranchNeedsTheEarlierTestsToFail) {
  const File file({}, "if(a)\nreturn()\nelseif(b)\nif(c)\nelse()\nx()\nendif()\nendif()\n");
  const std::vector<Command>& all = file.commands();
  EXPECT_EQ(conditions_of(file, all[5]),
            (std::vector<Condition>{{&all.at(0), false}, {&all[2], true}, {&all[3], false}}));
  EXPECT_THAT(exits_before(file, all[5]), testing::ElementsAre(&all[1]));
}

TEST(Condition, AnOrBeforeAnAndGetsParentheses) {
  EXPECT_EQ(conjunction_of({"X", "A OR B AND C"}), "X AND (A OR B AND C)");
  EXPECT_EQ(conjunction_of({"X", "(A OR B) AND C"}), "X AND (A OR B) AND C");
}

}  // namespace
}  // namespace cuweld::listfile
