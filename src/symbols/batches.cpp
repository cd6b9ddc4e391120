#include "symbols/batches.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <set>

#include "binary/symbols.h"
#include "symbols/cost.h"
#include "symbols/disjoint_sets.h"
#include "symbols/host_uses.h"

namespace cuweld::symbols {
namespace {

// A module id is _<hash of the path>_<length>_<file name>_<more>.
std::string source_name_in_id(std::string_view id) {
  const std::size_t length = id.find('_', 1) + 1;
  const std::size_t name = std::min(id.find('_', length), id.size());
  const std::string_view digits = id.substr(length);
  std::size_t size = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), size);
  return std::string(id.substr(name, size + 1));
}

// Finds the sets of file-local variables, in different objects, that have the same name.
//
// An inline function in a header may use a `static` variable of that header. C++ forbids that, but
// it compiles. After inlining, the function is gone from the machine code and the PTX, so the
// symbol table does not show it. It is still in the LTO code, where a single link uses one file's
// copy for every caller. The shared name is the only sign, so such objects are linked together.
std::vector<std::vector<Index>> find_same_named_statics(const SymbolTable& table) {
  std::map<std::string, std::vector<Index>> by_name;
  for (Index index = 0; index < table.symbols.size(); ++index) {
    const Symbol& symbol = table.symbols[index];
    if (!symbol.is_private_state() || symbol.users.empty()) continue;
    std::string name = binary::demangle(symbol.name);
    for (std::size_t at = 0; (at = name.find("_INTERNAL_", at)) != std::string::npos;) {
      name.erase(at, name.find("::", at) - at);  // nvcc's namespace for the module id.
    }
    by_name[name].push_back(index);
  }
  std::vector<std::vector<Index>> sets;
  for (auto& [name, set] : by_name) {
    if (set.size() > 1) sets.push_back(std::move(set));
  }
  return sets;
}

// The object whose batch supplies a kernel or a variable to the module.
Index owner_of(const Symbol& symbol) {
  const bool is_weak = symbol.binding == binary::Binding::weak;
  if (is_weak && !symbol.users.empty()) return symbol.users[0];
  return is_weak && !symbol.host_definers.empty() ? symbol.host_definers[0] : symbol.definers[0];
}

class BatchBuilder {
 public:
  BatchBuilder(const Inputs& inputs, const SymbolTable& table, const std::vector<Island>& islands,
               bool ignores_host_uses)
      : objects_(inputs.objects),
        table_(table),
        islands_(islands),
        host_uses_(find_host_uses(objects_, table)),
        keeps_everything_(ignores_host_uses || inputs.has_unlisted_host_uses ||
                          std::ranges::all_of(objects_, [](const Object& object) {
                            return object.host_kernels.empty();
                          })) {}

  // Returns the smallest batches that are safe to link separately.
  std::vector<Batch> smallest() const {
    std::vector<Index> island_of(objects_.size());
    for (Index island = 0; island < islands_.size(); ++island) {
      for (const Index member : islands_[island].members) island_of[member] = island;
    }
    const auto island_with = [&](Index symbol) {
      return island_of[owner_of(table_.symbols[symbol])];
    };
    DisjointSets sets(islands_.size());
    const auto join_islands = [&](const std::vector<Index>& variables) {
      bool joins = false;
      for (const Index variable : variables) {
        joins |= sets.join(island_with(variable), island_with(variables[0]));
      }
      return joins;
    };
    std::vector<Index> statics;
    for (const std::vector<Index>& variables : find_same_named_statics(table_)) {
      if (join_islands(variables)) statics.push_back(variables[0]);
    }
    const std::vector<Index> constants = constants_in_use();
    const bool has_joined_constants = join_islands(constants);

    std::vector<Batch> batches(islands_.size());
    for (const Index variable : statics) {
      batches[sets.find(island_with(variable))].same_named_statics.push_back(variable);
    }
    if (has_joined_constants) batches[sets.find(island_with(constants[0]))].constants = constants;
    for (const std::vector<Index>& set : sets.list()) {
      batches[set[0]].islands = set;
      fill(batches[set[0]]);
    }
    std::erase_if(batches, [](const Batch& batch) { return batch.islands.empty(); });
    return batches;
  }

  // Sets a batch's `members` and `kept` from its `islands`.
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

  LinkWork work_of(const Batch& batch) const {
    LinkWork work{source_name_in_id(objects_[batch.members[0]].id)};
    for (const Index member : batch.members) {
      // ObjectSymbols LTO code costs about a twentieth of compiling the same amount of PTX.
      const auto& images = objects_[member].images;
      const auto lto = std::ranges::find(images, binary::Code::lto, &binary::Image::code);
      if (lto != images.end()) work.own_cost += lto->size / 20;
    }
    table_.walk(batch.kept, [&](Index index) {
      const Symbol& symbol = table_.symbols[index];
      if (symbol.definers.empty()) return false;
      if (symbol.is_code() && objects_[symbol.definers[0]].has_lto_code())
        work.code.push_back(index);
      return true;
    });
    return work;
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
    // Thrust gives each file dozens of unused empty objects, whose names change between compiles.
    const bool is_tag =
        symbol.binding == binary::Binding::local && symbol.size == 1 && symbol.users.empty();
    return keeps_everything_ && (symbol.is_kernel() || (symbol.is_state() && !is_tag));
  }

  const std::vector<Object>& objects_;
  const SymbolTable& table_;
  const std::vector<Island>& islands_;
  std::vector<bool> host_uses_;
  bool keeps_everything_;
};

// A single link rejects some mixes of options, and applies one file's register limit to all.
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

// If LTO does not see the whole program, nvcc compiles all of its kernels as relocatable code.
std::string code_outside_lto(const std::vector<Object>& objects, const SymbolTable& table) {
  if (std::ranges::none_of(objects, &Object::has_lto_code)) return "no object has LTO code";
  const auto plain = std::ranges::find_if_not(objects, &Object::has_lto_code);
  if (plain != objects.end()) return plain->name() + " has no LTO code";
  const auto missing = std::ranges::find_if(table.symbols, &Symbol::is_missing);
  if (missing == table.symbols.end()) return {};
  return fmt::format("{} needs `{}`, which none of the objects defines",
                     objects[missing->declarers[0]].name(), binary::demangle(missing->name));
}

}  // namespace

std::vector<Batch> make_batches(const Inputs& inputs, const SymbolTable& table,
                                const std::vector<Island>& islands, const BatchOptions& options) {
  const BatchBuilder builder(inputs, table, islands, options.ignores_host_uses);
  std::vector<Batch> smallest = builder.smallest();
  std::vector<LinkWork> work;
  for (Index index = 0; index < smallest.size(); ++index) {
    work.push_back(builder.work_of(smallest[index]));
    smallest[index].cost = cost_of({index}, work, table);
  }
  if (!options.groups_by_cost) return smallest;

  std::vector<Batch> batches;
  for (const std::vector<Index>& group : group_by_cost(work, table)) {
    Batch& batch = batches.emplace_back();
    for (const Index index : group) {
      for (const auto list : {&Batch::islands, &Batch::same_named_statics, &Batch::constants}) {
        std::ranges::copy(smallest[index].*list, std::back_inserter(batch.*list));
      }
    }
    builder.fill(batch);
    batch.cost = cost_of(group, work, table);
  }
  return batches;
}

std::string reason_not_to_split(const Inputs& inputs, const SymbolTable& table) {
  if (!inputs.irregular_input.empty()) return inputs.irregular_input;
  if (!table.read_error.empty()) return table.read_error;
  const std::string outside = code_outside_lto(inputs.objects, table);
  return outside.empty() ? mixed_options(inputs.objects) : outside;
}

}  // namespace cuweld::symbols
