// Relocations show which symbols a function or variable refers to. Their types differ for each
// architecture, so the section `.nv.callgraph` is used to tell a call from a use of the address.
// It holds four lists of pairs of 32-bit symbol indices. Each list starts with the pair (0, -n):
//
//   -1  a caller, and a function that it calls by name
//   -2  a function whose address is taken, and its prototype
//   -3  a function that calls through a pointer, and the prototype
//   -4  a function, and one whose address it takes; CUDA 12.0 leaves out kernels here

#include <map>
#include <set>

#include "binary/bytes.h"
#include "binary/cubin.h"
#include "binary/references.h"
#include "os/text.h"

namespace cuweld::binary {
namespace {

struct CallGraph {
  using Pair = std::pair<uint32_t, uint32_t>;

  explicit CallGraph(std::string_view section) {
    int32_t list = 0;
    for (const std::string_view record : RecordArray(section, 8)) {
      const Pair pair(load<uint32_t>(record, 0), load<uint32_t>(record, 4));
      if (pair.first == 0) {
        list = load<int32_t>(record, 4);
        continue;
      }
      if (list == -1) calls.insert(pair);
      if (list == -2) address_taken.insert(pair.first);
      if (list == -3) indirect_callers.insert(pair.first);
      if (list == -4) addresses.insert(pair);
      if (list < -4 || list > -1) throw UnsupportedError("its call graph has an unknown list");
    }
  }

  // Whether a relocation from one function to another takes its address. A function also refers to
  // itself for each return address, and that does not count.
  bool takes_address(uint32_t from, uint32_t to, bool is_kernel) const {
    return address_taken.contains(to) && (is_kernel || (from != to && !calls.contains({from, to})));
  }

  std::set<Pair> calls;
  std::set<uint32_t> address_taken;
  std::set<uint32_t> indirect_callers;
  std::set<Pair> addresses;
};

class RelocationReader {
 public:
  explicit RelocationReader(std::string_view bytes)
      : elf_(bytes),
        graph_section_(elf_.find(".nv.callgraph")),
        graph_(elf_.contents(graph_section_)),
        symbols_(elf_.symbols(Elf::Section::symtab)) {
    for (uint32_t index = 0; index < symbols_.size(); ++index) add_symbol(index);
  }

  std::vector<SymbolReferences> read() && {
    for (const Elf::Section& section : elf_.sections()) {
      if (section.type == Elf::Section::rela || section.type == Elf::Section::rel) {
        read_relocations(section);
      }
    }
    for (const auto& [from, to] : graph_.calls) add_reference(from, to, false);
    for (const auto& [from, to] : graph_.addresses) add_reference(from, to, true);
    for (const uint32_t caller : graph_.indirect_callers) {
      if (SymbolReferences* const referrer = referrer_of(caller)) referrer->calls_indirectly = true;
    }
    return std::move(referrers_);
  }

 private:
  void add_symbol(uint32_t index) {
    const Elf::Symbol& symbol = symbols_[index];
    std::optional<DeviceSymbol> found = device_symbol_of(symbol);
    const bool is_data = found ? found->is_variable() : symbol.size > 0;
    if (symbol.section != nullptr && (found || is_data)) {
      owners_[{symbol.section, symbol.value}] = index;
    }
    if (!found) return;
    if (!is_data && found->defined && graph_section_ == nullptr) {
      throw UnsupportedError("it has no call graph");
    }
    positions_[index] = referrers_.size();
    referrers_.push_back({std::move(*found)});
  }

  SymbolReferences* referrer_of(uint32_t symbol) {
    const auto found = positions_.find(symbol);
    return found == positions_.end() ? nullptr : &referrers_[found->second];
  }

  // Returns the symbol that holds an offset. A kernel's own constant bank counts as part of it.
  uint32_t owner_of(const Elf::Section* section, uint64_t offset) const {
    if (section->name.starts_with(".nv.constant") && section->info != 0) {
      section = &elf_.section(section->info);
      offset = 0;
    }
    auto owner = owners_.upper_bound({section, offset});
    if (owner == owners_.begin() || (--owner)->first.first != section ||
        !positions_.contains(owner->second)) {
      throw UnsupportedError("it has a reference that belongs to no symbol");
    }
    return owner->second;
  }

  void read_relocations(const Elf::Section& section) {
    const Elf::Section& target = elf_.section(section.info);
    if (os::contains(target.name, "debug")) return;
    elf_.for_each_relocation(section, [&](const Elf::Relocation& relocation) {
      const uint32_t to = relocation.symbol;
      const SymbolReferences* const named = referrer_of(to);
      if (named == nullptr) return;
      const uint32_t from = owner_of(&target, relocation.offset);
      const bool is_address =
          !named->symbol.is_variable() &&
          (referrer_of(from)->symbol.is_variable() ||
           graph_.takes_address(from, to, named->symbol.kind == SymbolKind::kernel));
      if (from != to || is_address) add_reference(from, to, is_address);
    });
  }

  void add_reference(uint32_t from, uint32_t to, bool is_address) {
    SymbolReferences* const referrer = referrer_of(from);
    if (referrer == nullptr || !positions_.contains(to)) return;
    referrer->uses.push_back(positions_[to]);
    if (is_address) referrer->addresses.push_back(positions_[to]);
  }

  Elf elf_;
  const Elf::Section* graph_section_;
  CallGraph graph_;
  std::vector<Elf::Symbol> symbols_;
  std::vector<SymbolReferences> referrers_;
  std::map<uint32_t, uint32_t> positions_;  // From the symbol table to `referrers_`.
  std::map<std::pair<const Elf::Section*, uint64_t>, uint32_t> owners_;  // By section and offset.
};

}  // namespace

std::vector<SymbolReferences> cubin_references(std::string_view bytes) {
  return RelocationReader(bytes).read();
}

}  // namespace cuweld::binary
