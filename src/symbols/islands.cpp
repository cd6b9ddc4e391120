#include "symbols/islands.h"

#include <algorithm>
#include <optional>
#include <set>

#include "symbols/disjoint_sets.h"

namespace cuweld::symbols {
namespace {

using binary::Binding;

// For each symbol, finds a target that it is or that it refers to, directly or indirectly.
std::vector<std::optional<Index>> find_reached(
    const SymbolTable& table, const std::function<bool(const Symbol&)>& is_target) {
  std::vector<std::optional<Index>> reached(table.symbols.size());
  std::vector<std::vector<Index>> referrers(table.symbols.size());
  std::vector<Index> queue;
  for (Index index = 0; index < table.symbols.size(); ++index) {
    for (const Index used : table.symbols[index].uses) referrers[used].push_back(index);
    if (!is_target(table.symbols[index])) continue;
    reached[index] = index;
    queue.push_back(index);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Index referrer : referrers[queue[next]]) {
      if (reached[referrer]) continue;
      reached[referrer] = reached[queue[next]];
      queue.push_back(referrer);
    }
  }
  return reached;
}

bool prevents_borrowing(const Symbol& symbol) {
  return symbol.is_state() || symbol.is_kernel() || symbol.is_missing() || symbol.takes_addresses ||
         symbol.calls_indirectly;
}

class IslandFinder {
 public:
  explicit IslandFinder(const SymbolTable& table) : table_(table), sets_(table.defined.size()) {}

  std::vector<Island> find() && {
    join_references();
    join_definers();
    join_indirect_calls();
    join_device_runtime();
    join_private_state();

    std::vector<Island> islands;
    std::vector<std::size_t> position(table_.defined.size());
    for (std::vector<Index>& members : sets_.list()) {
      position[members[0]] = islands.size();
      islands.push_back({std::move(members)});
    }
    for (const Join& join : joins_)
      islands[position[sets_.find(join.object)]].joins.push_back(join);
    return islands;
  }

 private:
  // Objects that belong together for one reason. Each is joined to the first.
  struct Group {
    JoinReason reason;
    std::optional<Index> first;
  };

  void add(Group& group, const std::vector<Index>& objects, Index symbol,
           std::optional<Index> cause = {}) {
    for (const Index object : objects) {
      if (!group.first) group.first = object;
      if (!sets_.join(object, *group.first)) continue;
      joins_.push_back({group.reason, symbol, cause.value_or(symbol), object, *group.first});
    }
  }

  template <typename Visit>
  void for_each_symbol(const Visit& visit) {
    for (Index index = 0; index < table_.symbols.size(); ++index)
      visit(table_.symbols[index], index);
  }

  void join_references() {
    const auto causes = find_reached(table_, prevents_borrowing);
    for_each_symbol([&](const Symbol& symbol, Index index) {
      // Even a function that can be borrowed must have only one address.
      std::vector<Index> users;
      std::ranges::set_intersection(symbol.declarers,
                                    causes[index] ? symbol.declarers : symbol.address_takers,
                                    std::back_inserter(users));
      if (symbol.definers.empty() || users.empty()) return;
      Group group{JoinReason::reference};
      add(group, symbol.definers, index, causes[index]);
      add(group, users, index, causes[index]);
    });
  }

  void join_definers() {
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.binding == Binding::global) {
        Group group{JoinReason::duplicate};
        add(group, symbol.definers, index);
      } else if (symbol.is_state() && !symbol.definers.empty()) {
        Group group{JoinReason::weak_variable};
        add(group, symbol.users, index);
        add(group, symbol.host_definers, index);
      } else {
        Group group{JoinReason::function_address};
        add(group, symbol.address_takers, index);
      }
    });
  }

  // A pointer can pass through memory or the host, so an indirect call may reach any function whose
  // address is taken.
  void join_indirect_calls() {
    Group group{JoinReason::indirect_call};
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.calls_indirectly) add(group, symbol.definers, index);
    });
    if (!group.first) return;
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (!symbol.is_kernel()) add(group, symbol.address_takers, index);
    });
  }

  // libcudadevrt has state of its own, and may launch any kernel whose address is taken.
  void join_device_runtime() {
    Group group{JoinReason::device_runtime};
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.is_missing()) add(group, symbol.declarers, index);
    });
    if (!group.first) return;
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (!symbol.is_kernel() || symbol.address_takers.empty()) return;
      add(group, symbol.address_takers, index);
      add(group, symbol.definers, index);
    });
  }

  // A single link keeps one copy of a weak function, so every caller uses that file's variable.
  void join_private_state() {
    const auto variables = find_reached(table_, &Symbol::is_private_state);
    for_each_symbol([&](const Symbol& symbol, Index index) {
      Group group{JoinReason::private_state};
      if (variables[index] && symbol.is_code())
        add(group, symbol.definers, index, variables[index]);
    });
  }

  const SymbolTable& table_;
  DisjointSets sets_;
  std::vector<Join> joins_;
};

}  // namespace

std::vector<Island> find_islands(const SymbolTable& table) { return IslandFinder(table).find(); }

std::vector<Index> borrowed_objects(const std::vector<Index>& members, const SymbolTable& table) {
  std::vector<Index> undefined;
  for (const Index member : members) {
    std::ranges::copy(table.declared[member], std::back_inserter(undefined));
  }
  std::set<Index> sources;
  const auto is_member = [&](Index object) { return std::ranges::binary_search(members, object); };
  const auto is_source = [&](Index object) { return sources.contains(object); };
  table.walk(std::move(undefined), [&](Index index) {
    const std::vector<Index>& definers = table.symbols[index].definers;
    if (definers.empty() || std::ranges::any_of(definers, is_member)) return false;
    // An object that calls a weak function nearly always defines it too, so no other is needed.
    if (std::ranges::none_of(definers, is_source)) sources.insert(definers[0]);
    return true;
  });
  return {sources.begin(), sources.end()};
}

}  // namespace cuweld::symbols
