#include "symbols/batches.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_set>

#include "binary/symbols.h"
#include "symbols/cost.h"
#include "symbols/host_uses.h"
#include "symbols/namesakes.h"
#include "symbols/sets.h"

namespace cuweld::symbols {
namespace {

// An id is _<hash of the path>_<length>_<file name>_<more>.
std::string source_named_in(std::string_view id) {
  const std::size_t length = id.find('_', 1) + 1;
  const std::size_t name = std::min(id.find('_', length), id.size());
  const std::string_view digits = id.substr(length);
  std::size_t size = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), size);
  return std::string(id.substr(name, size + 1));
}

// The object whose batch supplies a kernel or a variable to the module.
Index owner_of(const Symbol& symbol) {
  const bool is_weak = symbol.binding == binary::Binding::weak;
  if (is_weak && !symbol.users.empty()) return symbol.users[0];
  return is_weak && !symbol.registrars.empty() ? symbol.registrars[0] : symbol.definers[0];
}

class Batcher {
 public:
  Batcher(const Inputs& inputs, const Table& table, const std::vector<Island>& islands,
          bool ignores_host_uses)
      : objects_(inputs.objects),
        table_(table),
        islands_(islands),
        host_uses_(find_host_uses(objects_, table)),
        keeps_all_(ignores_host_uses || inputs.has_silent_host_code ||
                   std::ranges::all_of(objects_, [](const Object& object) {
                     return object.host_kernels.empty();
                   })) {}

  // The smallest that are safe.
  std::vector<Batch> smallest() const {
    std::vector<Index> island_of(objects_.size());
    for (Index island = 0; island < islands_.size(); ++island) {
      for (const Index member : islands_[island].members) island_of[member] = island;
    }
    const auto home_of = [&](Index symbol) { return island_of[owner_of(table_.symbols[symbol])]; };
    Sets sets(islands_.size());
    const auto join_homes = [&](const std::vector<Index>& variables) {
      bool joins = false;
      for (const Index variable : variables)
        joins |= sets.join(home_of(variable), home_of(variables[0]));
      return joins;
    };
    std::vector<Index> namesakes;
    for (const std::vector<Index>& variables : find_namesakes(table_)) {
      if (join_homes(variables)) namesakes.push_back(variables[0]);
    }
    const std::vector<Index> constants = constants_in_use();
    const bool has_joined_constants = join_homes(constants);

    std::vector<Batch> batches(islands_.size());
    for (const Index cause : namesakes)
      batches[sets.find(home_of(cause))].namesakes.push_back(cause);
    if (has_joined_constants) batches[sets.find(home_of(constants[0]))].constants = constants;
    for (const std::vector<Index>& set : sets.list()) {
      batches[set[0]].islands = set;
      fill(batches[set[0]]);
    }
    std::erase_if(batches, [](const Batch& batch) { return batch.islands.empty(); });
    return batches;
  }

  // Works out the members and what they keep from the islands.
  void fill(Batch& batch) const {
    std::set<Index> members;
    for (const Index island : batch.islands) {
      members.insert(islands_[island].members.begin(), islands_[island].members.end());
    }
    std::set<Index> kept;
    for (const Index member : members) {
      for (const Index index : table_.defined[member]) {
        if (is_kept(index) && members.contains(owner_of(table_.symbols[index]))) kept.insert(index);
      }
    }
    std::ranges::sort(batch.islands);
    batch.members.assign(members.begin(), members.end());
    batch.kept.assign(kept.begin(), kept.end());
  }

  Load load_of(const Batch& batch) const {
    Load load{source_named_in(objects_[batch.members[0]].id)};
    for (const Index member : batch.members) {
      // Reading LTO code is some twenty times as quick as compiling as much PTX.
      const auto& images = objects_[member].images;
      const auto lto = std::ranges::find(images, binary::Code::lto, &binary::Image::code);
      if (lto != images.end()) load.own_cost += lto->size / 20;
    }
    std::vector<Index> wanted = batch.kept;
    for (std::unordered_set<Index> seen; !wanted.empty();) {
      const Index index = wanted.back();
      wanted.pop_back();
      const Symbol& symbol = table_.symbols[index];
      if (symbol.definers.empty() || !seen.insert(index).second) continue;
      if (symbol.is_code() && objects_[symbol.definers[0]].has_lto_code())
        load.code.push_back(index);
      wanted.insert(wanted.end(), symbol.uses.begin(), symbol.uses.end());
    }
    return load;
  }

 private:
  std::vector<Index> constants_in_use() const {
    std::vector<Index> constants;
    for (Index index = 0; index < table_.symbols.size(); ++index) {
      const Symbol& symbol = table_.symbols[index];
      if (symbol.kind == binary::SymbolKind::constant && symbol.is_state() &&
          !symbol.definers.empty() && (!symbol.users.empty() || is_kept(index))) {
        constants.push_back(index);
      }
    }
    return constants;
  }

  bool is_kept(Index index) const {
    const Symbol& symbol = table_.symbols[index];
    if (host_uses_[index] || symbol.kind == binary::SymbolKind::managed) return true;
    // The unused empty objects of which Thrust gives each file dozens, under names that change.
    const bool is_tag =
        symbol.binding == binary::Binding::local && symbol.size == 1 && symbol.users.empty();
    return keeps_all_ && (symbol.is_kernel() || (symbol.is_state() && !is_tag));
  }

  const std::vector<Object>& objects_;
  const Table& table_;
  const std::vector<Island>& islands_;
  std::vector<bool> host_uses_;
  bool keeps_all_;
};

// One link refuses some mixtures, and gives one file's register cap to all.
std::string mixed_options(const std::vector<Object>& objects) {
  std::optional<std::pair<std::string_view, const Object*>> first;
  for (const Object& object : objects) {
    for (const binary::Image& image : object.images) {
      if (image.code != binary::Code::lto) continue;
      if (!first) first = {image.options, &object};
      if (first->first != image.options) {
        return fmt::format("{} and {} were compiled with different options", first->second->name(),
                           object.name());
      }
    }
  }
  return {};
}

// Where LTO does not see the whole program, nvcc makes relocatable code of all its kernels.
std::string code_outside_lto(const std::vector<Object>& objects, const Table& table) {
  if (std::ranges::none_of(objects, &Object::has_lto_code)) return "no object has LTO code";
  const auto plain = std::ranges::find_if_not(objects, &Object::has_lto_code);
  if (plain != objects.end()) return plain->name() + " has no LTO code";
  const auto missing = std::ranges::find_if(table.symbols, &Symbol::is_missing);
  if (missing == table.symbols.end()) return {};
  return fmt::format("{} needs `{}`, which none of the objects defines",
                     objects[missing->declarers[0]].name(), binary::demangle(missing->name));
}

}  // namespace

std::vector<Batch> make_batches(const Inputs& inputs, const Table& table,
                                const std::vector<Island>& islands, const Batching& batching) {
  const Batcher batcher(inputs, table, islands, batching.ignores_host_uses);
  std::vector<Batch> smallest = batcher.smallest();
  std::vector<Load> loads;
  for (Index index = 0; index < smallest.size(); ++index) {
    loads.push_back(batcher.load_of(smallest[index]));
    smallest[index].cost = cost_of({index}, loads, table);
  }
  if (!batching.weighs_cost) return smallest;

  std::vector<Batch> batches;
  for (const std::vector<Index>& group : group_by_cost(loads, table)) {
    Batch& batch = batches.emplace_back();
    for (const Index index : group) {
      for (const auto list : {&Batch::islands, &Batch::namesakes, &Batch::constants}) {
        std::ranges::copy(smallest[index].*list, std::back_inserter(batch.*list));
      }
    }
    batcher.fill(batch);
    batch.cost = cost_of(group, loads, table);
  }
  return batches;
}

std::string obstacle_to_splitting(const Inputs& inputs, const Table& table) {
  if (!inputs.oddity.empty()) return inputs.oddity;
  if (!table.gap.empty()) return table.gap;
  const std::string outside = code_outside_lto(inputs.objects, table);
  return outside.empty() ? mixed_options(inputs.objects) : outside;
}

}  // namespace cuweld::symbols
