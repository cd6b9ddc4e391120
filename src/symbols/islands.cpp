#include "symbols/islands.h"

#include <set>
#include <unordered_set>
#include <utility>

#include "os/text.h"
#include "symbols/sets.h"

namespace cuweld::symbols {
namespace {

using binary::Binding;

// For each symbol that cannot be borrowed, what it reaches that stands in the way.
Table::Marks find_anchors(const Table& table) {
  Table::Marks anchors(table.symbols.size());
  for (Index index = 0; index < table.symbols.size(); ++index) {
    const Symbol& symbol = table.symbols[index];
    if (symbol.is_state() || symbol.is_kernel() || symbol.is_missing() || symbol.takes_addresses ||
        symbol.calls_indirectly) {
      anchors[index] = index;
    }
  }
  table.spread(anchors);
  return anchors;
}

class Rule {
 public:
  explicit Rule(const Table& table) : table_(table), sets_(table.defined.size()) {}

  std::vector<Island> apply() && {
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
    for (const Tie& tie : ties_) islands[position[sets_.find(tie.object)]].ties.push_back(tie);
    return islands;
  }

 private:
  // Joins every object that it is shown to the first.
  struct Gathering {
    Rule& rule;
    Clause clause;
    bool is_empty = true;
    Index first = 0;

    void add(const std::vector<Index>& objects, Index symbol, std::optional<Index> cause = {}) {
      for (const Index object : objects) {
        if (std::exchange(is_empty, false)) first = object;
        if (!rule.sets_.join(object, first)) continue;
        rule.ties_.push_back({clause, symbol, cause.value_or(symbol), object, first});
      }
    }
  };

  template <typename Visit>
  void for_each_symbol(const Visit& visit) {
    for (Index index = 0; index < table_.symbols.size(); ++index) {
      visit(table_.symbols[index], index);
    }
  }

  void join_references() {
    const Table::Marks anchors = find_anchors(table_);
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.definers.empty() || symbol.declarers.empty()) return;
      std::vector<Index> bound = symbol.declarers;
      if (!anchors[index]) {
        bound.clear();
        std::ranges::set_intersection(symbol.declarers, symbol.address_takers,
                                      std::back_inserter(bound));
      }
      if (bound.empty()) return;
      Gathering gathering{*this, Clause::reference};
      gathering.add(symbol.definers, index, anchors[index]);
      gathering.add(bound, index, anchors[index]);
    });
  }

  void join_definers() {
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.binding == Binding::global) {
        Gathering{*this, Clause::duplicate}.add(symbol.definers, index);
      } else if (symbol.is_state() && !symbol.definers.empty()) {
        Gathering gathering{*this, Clause::weak_variable};
        gathering.add(symbol.users, index);
        gathering.add(symbol.registrars, index);
      } else {
        Gathering{*this, Clause::function_address}.add(symbol.address_takers, index);
      }
    });
  }

  // A pointer can travel through memory or the host, so any caller may meet any function.
  void join_indirect_calls() {
    Gathering gathering{*this, Clause::indirect_call};
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.calls_indirectly) gathering.add(symbol.definers, index);
    });
    if (gathering.is_empty) return;
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (!symbol.is_kernel()) gathering.add(symbol.address_takers, index);
    });
  }

  // libcudadevrt has state of its own, and may launch any kernel whose address is taken.
  void join_device_runtime() {
    Gathering gathering{*this, Clause::device_runtime};
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.is_missing()) gathering.add(symbol.declarers, index);
    });
    if (gathering.is_empty) return;
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (!symbol.is_kernel() || symbol.address_takers.empty()) return;
      gathering.add(symbol.address_takers, index);
      gathering.add(symbol.definers, index);
    });
  }

  // One link keeps one copy of the function, and so every caller gets that file's variable.
  void join_private_state() {
    Table::Marks reached(table_.symbols.size());
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (symbol.is_state() && symbol.binding == Binding::local) reached[index] = index;
    });
    table_.spread(reached);
    for_each_symbol([&](const Symbol& symbol, Index index) {
      if (reached[index] && symbol.is_code()) {
        Gathering{*this, Clause::private_state}.add(symbol.definers, index, reached[index]);
      }
    });
  }

  const Table& table_;
  Sets sets_;
  std::vector<Tie> ties_;
};

// The object that supplies a symbol to the members, unless one of them does.
std::optional<Index> supplier_of(const Symbol& symbol, const std::vector<Index>& members) {
  const auto is_member = [&](Index object) { return std::ranges::binary_search(members, object); };
  if (symbol.definers.empty() || std::ranges::any_of(symbol.definers, is_member))
    return std::nullopt;
  return symbol.definers[0];
}

}  // namespace

std::vector<Island> find_islands(const Table& table) { return Rule(table).apply(); }

std::vector<Index> lenders_to(const std::vector<Index>& members, const Table& table) {
  std::vector<Index> wanted;
  for (const Index member : members) {
    wanted.insert(wanted.end(), table.declared[member].begin(), table.declared[member].end());
  }
  std::set<Index> lenders;
  for (std::unordered_set<Index> seen; !wanted.empty();) {
    const Index index = wanted.back();
    wanted.pop_back();
    if (!seen.insert(index).second) continue;
    const Symbol& symbol = table.symbols[index];
    if (const std::optional<Index> lender = supplier_of(symbol, members)) {
      // A weak function that a lender calls is nearly always its own as well.
      const auto lends = [&](Index object) { return lenders.contains(object); };
      if (std::ranges::none_of(symbol.definers, lends)) lenders.insert(*lender);
      wanted.insert(wanted.end(), symbol.uses.begin(), symbol.uses.end());
    }
  }
  return {lenders.begin(), lenders.end()};
}

}  // namespace cuweld::symbols
