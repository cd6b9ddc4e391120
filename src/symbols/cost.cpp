#include "symbols/cost.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <unordered_set>

#include "os/hash.h"
#include "symbols/disjoint_sets.h"

namespace cuweld::symbols {
namespace {

constexpr std::uint64_t fixed_cost = 20'000;

using Groups = std::vector<std::vector<Index>>;

Groups initial_groups(const std::vector<LinkWork>& work, const SymbolTable& table) {
  std::vector<std::uint32_t> copies(table.symbols.size());
  for (const LinkWork& island : work) {
    for (const Index symbol : island.code) ++copies[symbol];
  }
  DisjointSets groups(work.size());
  std::optional<Index> first_independent;
  std::vector<std::optional<Index>> first_with(table.symbols.size());
  const auto join = [&](std::optional<Index>& first, Index island) {
    first = first.value_or(island);
    groups.join(*first, island);
  };
  for (Index island = 0; island < work.size(); ++island) {
    std::uint64_t repeated = 0;
    for (const Index symbol : work[island].code) {
      if (copies[symbol] > 1) repeated += table.symbols[symbol].size;
    }
    if (repeated * 3 < cost_of({island}, work, table)) {
      join(first_independent, island);
      continue;
    }
    for (const Index symbol : work[island].code) join(first_with[symbol], island);
  }
  return groups.list();
}

// Splits a group by the next bit in which its hashes differ, unless that adds over a fifth of work.
void split_group(const std::vector<Index>& group, int bit, const std::vector<std::uint64_t>& hashes,
                 const std::function<std::uint64_t(const std::vector<Index>&)>& cost,
                 Groups& result) {
  std::array<std::vector<Index>, 2> halves;
  for (; bit < 64 && (halves[0].empty() || halves[1].empty()); ++bit) {
    halves = {};
    for (const Index island : group) halves[hashes[island] >> bit & 1].push_back(island);
  }
  if (bit == 64 || (cost(halves[0]) + cost(halves[1])) * 5 > cost(group) * 6) {
    result.push_back(group);
  } else {
    for (const std::vector<Index>& half : halves) split_group(half, bit, hashes, cost, result);
  }
}

}  // namespace

std::uint64_t cost_of(const std::vector<Index>& group, const std::vector<LinkWork>& work,
                      const SymbolTable& table) {
  std::uint64_t cost = fixed_cost;
  std::unordered_set<Index> seen;
  for (const Index island : group) {
    cost += work[island].own_cost;
    for (const Index symbol : work[island].code) {
      if (seen.insert(symbol).second) cost += table.symbols[symbol].size;
    }
  }
  return cost;
}

Groups group_by_cost(const std::vector<LinkWork>& work, const SymbolTable& table) {
  std::vector<std::uint64_t> hashes;
  std::map<std::string_view, int> seen;
  for (const LinkWork& island : work) {
    hashes.push_back(os::hash(island.name + '/' + std::to_string(seen[island.name]++)).low);
  }
  const auto cost = [&](const std::vector<Index>& group) { return cost_of(group, work, table); };
  Groups groups;
  for (const auto& group : initial_groups(work, table)) split_group(group, 0, hashes, cost, groups);
  std::ranges::sort(groups);
  return groups;
}

}  // namespace cuweld::symbols
