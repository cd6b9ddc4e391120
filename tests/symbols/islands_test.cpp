#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <regex>
#include <set>

#include "binary/bytes.h"
#include "symbols/cost.h"
#include "symbols/host_uses.h"

namespace cuweld::symbols {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

RC_GTEST_PROP(Patterns, MatchAsARegularExpressionDoes, ()) {
  const auto pattern =
      *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::element('a', 'b', '*')));
  const auto name =
      *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::element('a', 'b')));
  const std::regex expression(std::regex_replace(pattern, std::regex("[*]"), ".*"));
  RC_ASSERT(matches_pattern(pattern, name) == std::regex_match(name, expression));
}

constexpr std::string_view ptx = R"(
.version 8.0
.target sm_90
.extern .func (.param .b32 r) far(.param .b32 p);
.global .u32 n = 5;
.global .u64 table[2] = {far, generic(n)};
.func near() { ret; }
.entry direct() { // table
  @%p1 call.uni (retval0), far, (param0); call near;
  /* table; */ ld.global.u32 %r1, [n+4];
}
.entry indirect() { .reg .b64 p; mov.u64 p, near; proto: .callprototype ()_ (); call p, (), proto; }
)";

TEST(PtxReferences, DistinguishCallsFromAddresses) {
  const std::vector<binary::SymbolReferences> all = binary::ptx_references(ptx);
  enum : Index { far, n, table, near, direct, indirect };
  ASSERT_THAT(all, SizeIs(6));
  EXPECT_THAT(all[table].uses, ElementsAre(far, n));
  EXPECT_THAT(all[table].addresses, ElementsAre(far));
  EXPECT_THAT(all[direct].uses, ElementsAre(far, near, n));
  EXPECT_THAT(all[direct].addresses, IsEmpty());
  EXPECT_FALSE(all[direct].calls_indirectly);
  EXPECT_THAT(all[indirect].addresses, ElementsAre(near));
  EXPECT_TRUE(all[indirect].calls_indirectly);
}

RC_GTEST_PROP(PtxReferences, StayWithinTheirListWhateverTheText, ()) {
  std::string text(ptx);
  for (int edits = *rc::gen::inRange(1, 6); edits > 0; --edits) {
    text.replace(
        *rc::gen::inRange<std::size_t>(0, text.size()), *rc::gen::inRange(0, 9),
        *rc::gen::element<std::string>("", "(", ")", "{", "}", ";", "\"", "/*", " call ", "="));
  }
  try {
    const std::vector<binary::SymbolReferences> all = binary::ptx_references(text);
    for (const binary::SymbolReferences& referrer : all) {
      for (const Index used : referrer.uses) RC_ASSERT(used < all.size());
    }
  } catch (const binary::MalformedError&) {
    RC_SUCCEED("refused");
  }
}

// Islands with code of their own, and perhaps one kernel that all have.
struct FakeIslands {
  SymbolTable table{{}};
  std::vector<LinkWork> work;

  FakeIslands(const std::vector<std::uint64_t>& own_costs, std::uint64_t shared_cost) {
    table.symbols.push_back({.size = shared_cost});
    for (const std::uint64_t cost : own_costs) {
      work.push_back({fmt::format("file{}", work.size()), cost, {0}});
    }
  }

  auto groups() const { return group_by_cost(work, table); }
};

TEST(Cost, LargeIslandsAreLinkedApart) {
  EXPECT_THAT(FakeIslands(std::vector<std::uint64_t>(12, 600'000), 500).groups(), SizeIs(12));
}

TEST(Cost, IslandsWithMuchCommonCodeAreLinkedTogether) {
  EXPECT_THAT(FakeIslands(std::vector<std::uint64_t>(12, 5'000), 600'000).groups(), SizeIs(1));
}

TEST(Cost, ManySmallIslandsFormGroupsOfSeveral) {
  const auto groups = FakeIslands(std::vector<std::uint64_t>(1000, 5'000), 0).groups();
  EXPECT_GT(groups.size(), 40);
  EXPECT_LT(groups.size(), 200);
}

RC_GTEST_PROP(Cost, AnEditRegroupsOnlyItsOwnGroup, ()) {
  auto costs = *rc::gen::container<std::vector<std::uint64_t>>(
      60, rc::gen::inRange<std::uint64_t>(0, 90'000));
  const auto before = FakeIslands(costs, 0).groups();
  const Index edited = *rc::gen::inRange(0, 60);
  costs[edited] += *rc::gen::inRange<std::uint64_t>(0, 200'000);

  std::multiset<Index> seen;
  for (const std::vector<Index>& group : FakeIslands(costs, 0).groups()) {
    seen.insert(group.begin(), group.end());
    const auto& old_group = *std::ranges::find_if(
        before, [&](const auto& each) { return std::ranges::count(each, group[0]) > 0; });
    RC_ASSERT(group == old_group || std::ranges::count(old_group, edited) > 0);
  }
  RC_ASSERT(seen.size() == costs.size() && std::ranges::adjacent_find(seen) == seen.end());
}

}  // namespace
}  // namespace cuweld::symbols
