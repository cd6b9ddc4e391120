#include "symbols/cost.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "os/hash.h"
#include "symbols/sets.h"

namespace cuweld::symbols {
namespace {

constexpr std::uint64_t fixed_cost = 20'000;

// Halving a group may add a fifth to its work.
bool is_worth_halving(std::uint64_t whole, std::uint64_t halves) { return halves * 5 <= whole * 6; }

std::vector<std::vector<Index>> find_pools(const std::vector<Load>& loads, const Table& table) {
  std::vector<std::uint32_t> copies(table.symbols.size());
  for (const Load& load : loads) {
    for (const Index symbol : load.code) ++copies[symbol];
  }
  Sets pools(loads.size());
  std::optional<Index> first_loner;
  std::vector<std::optional<Index>> first_with(table.symbols.size());
  const auto gather = [&](std::optional<Index>& first, Index island) {
    first = first.value_or(island);
    pools.join(*first, island);
  };
  for (Index island = 0; island < loads.size(); ++island) {
    std::uint64_t repeated = 0;
    for (const Index symbol : loads[island].code) {
      if (copies[symbol] > 1) repeated += table.symbols[symbol].size;
    }
    if (repeated * 3 < cost_of({island}, loads, table)) {
      gather(first_loner, island);
      continue;
    }
    for (const Index symbol : loads[island].code) gather(first_with[symbol], island);
  }
  return pools.list();
}

class Halver {
 public:
  Halver(const std::vector<Load>& loads, const Table& table) : loads_(loads), table_(table) {
    std::map<std::string_view, int> seen;
    for (const Load& load : loads) {
      hashes_.push_back(os::hash(load.name + '/' + std::to_string(seen[load.name]++)).low);
    }
  }

  void divide(const std::vector<Index>& group, int bit = 0) {
    std::array<std::vector<Index>, 2> halves;
    for (; bit < 64 && (halves[0].empty() || halves[1].empty()); ++bit) {
      halves = {};
      for (const Index island : group) halves[hashes_[island] >> bit & 1].push_back(island);
    }
    const auto cost = [&](const auto& islands) { return cost_of(islands, loads_, table_); };
    if (bit == 64 || !is_worth_halving(cost(group), cost(halves[0]) + cost(halves[1]))) {
      groups.push_back(group);
      return;
    }
    for (const std::vector<Index>& half : halves) divide(half, bit);
  }

  std::vector<std::vector<Index>> groups;

 private:
  const std::vector<Load>& loads_;
  const Table& table_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace

std::uint64_t cost_of(const std::vector<Index>& group, const std::vector<Load>& loads,
                      const Table& table) {
  std::uint64_t cost = fixed_cost;
  std::unordered_set<Index> seen;
  for (const Index island : group) {
    cost += loads[island].own_cost;
    for (const Index symbol : loads[island].code) {
      if (seen.insert(symbol).second) cost += table.symbols[symbol].size;
    }
  }
  return cost;
}

std::vector<std::vector<Index>> group_by_cost(const std::vector<Load>& loads, const Table& table) {
  Halver halver(loads, table);
  for (const std::vector<Index>& pool : find_pools(loads, table)) halver.divide(pool);
  std::ranges::sort(halver.groups);
  return std::move(halver.groups);
}

}  // namespace cuweld::symbols
