// Relocations say what a function or a variable names. Their types change with each architecture,
// so calls are told from addresses by the section `.nv.callgraph`. That is four lists of pairs of
// 32-bit symbol indices, each led by the pair (0, -n):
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

class CallGraph {
 public:
  explicit CallGraph(const Elf& elf) {
    const Elf::Section* const section = elf.find(".nv.callgraph");
    is_missing_ = section == nullptr;
    const Table pairs(is_missing_ ? "" : elf.contents(*section), 8);
    std::int32_t list = 0;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      const Pair pair(load<std::uint32_t>(pairs[index], 0), load<std::uint32_t>(pairs[index], 4));
      if (pair.first == 0)
        list = -load<std::int32_t>(pairs[index], 4);
      else if (list == 1)
        calls_.insert(pair);
      else if (list == 2)
        pointed_to_.insert(pair.first);
      else if (list == 3)
        indirect_callers_.insert(pair.first);
      else if (list == 4)
        addresses_.insert(pair);
      else
        throw Unsupported("its call graph has a list of an unknown kind");
    }
  }

  bool is_missing() const { return is_missing_; }
  const auto& calls() const { return calls_; }
  const auto& addresses() const { return addresses_; }
  const auto& indirect_callers() const { return indirect_callers_; }

  // For a function that names another. It names itself for each return address.
  bool takes_address(std::uint32_t from, std::uint32_t to, bool is_kernel) const {
    return pointed_to_.contains(to) && (is_kernel || (from != to && !calls_.contains({from, to})));
  }

 private:
  using Pair = std::pair<std::uint32_t, std::uint32_t>;

  bool is_missing_;
  std::set<Pair> calls_;
  std::set<Pair> addresses_;
  std::set<std::uint32_t> pointed_to_;
  std::set<std::uint32_t> indirect_callers_;
};

class RelocationReader {
 public:
  explicit RelocationReader(std::string_view bytes)
      : elf_(bytes), graph_(elf_), symbols_(elf_.symbols(Elf::Section::symbols)) {
    for (std::uint32_t index = 0; index < symbols_.size(); ++index) add_symbol(index);
  }

  std::vector<Referrer> read() && {
    for (const Elf::Section& section : elf_.sections()) {
      if (section.type == Elf::Section::relocations) read_relocations(section, 24);
      if (section.type == Elf::Section::short_relocations) read_relocations(section, 16);
    }
    for (const auto& [from, to] : graph_.calls()) add_reference(from, to, false);
    for (const auto& [from, to] : graph_.addresses()) add_reference(from, to, true);
    for (const std::uint32_t caller : graph_.indirect_callers()) {
      if (Referrer* const referrer = referrer_of(caller)) referrer->calls_indirectly = true;
    }
    return std::move(referrers_);
  }

 private:
  using Place = std::pair<const Elf::Section*, std::uint64_t>;

  void add_symbol(std::uint32_t index) {
    const Elf::Symbol& symbol = symbols_[index];
    std::optional<DeviceSymbol> found = device_symbol_of(symbol);
    const bool is_data = found ? found->is_variable() : symbol.size > 0;
    if (symbol.section != nullptr && (found || is_data)) {
      owners_[{symbol.section, symbol.value}] = index;
    }
    if (!found) return;
    if (!is_data && found->defined && graph_.is_missing())
      throw Unsupported("it has no call graph");
    positions_[index] = referrers_.size();
    referrers_.push_back({std::move(*found)});
  }

  Referrer* referrer_of(std::uint32_t symbol) {
    const auto found = positions_.find(symbol);
    return found == positions_.end() ? nullptr : &referrers_[found->second];
  }

  // A function owns its code, and the banks of constants that point to its code's section.
  std::uint32_t owner_of(const Elf::Section* section, std::uint64_t offset) const {
    if (section->name.starts_with(".nv.constant") && section->info != 0) {
      section = &elf_.section(section->info);
      offset = 0;
    }
    auto owner = owners_.upper_bound({section, offset});
    if (owner == owners_.begin() || (--owner)->first.first != section ||
        !positions_.contains(owner->second)) {
      throw Unsupported("it has a reference that belongs to no symbol");
    }
    return owner->second;
  }

  void read_relocations(const Elf::Section& section, std::size_t record_size) {
    const Elf::Section& target = elf_.section(section.info);
    if (os::contains(target.name, "debug")) return;
    const Table records(elf_.contents(section), record_size);
    for (std::size_t index = 0; index < records.size(); ++index) {
      const auto to = load<std::uint32_t>(records[index], 12);
      const Referrer* const named = referrer_of(to);
      if (named == nullptr) continue;
      const std::uint32_t from = owner_of(&target, load<std::uint64_t>(records[index], 0));
      const bool is_address =
          !named->symbol.is_variable() &&
          (referrer_of(from)->symbol.is_variable() ||
           graph_.takes_address(from, to, named->symbol.kind == SymbolKind::kernel));
      if (from != to || is_address) add_reference(from, to, is_address);
    }
  }

  void add_reference(std::uint32_t from, std::uint32_t to, bool is_address) {
    Referrer* const referrer = referrer_of(from);
    if (referrer == nullptr || !positions_.contains(to)) return;
    referrer->uses.push_back(positions_[to]);
    if (is_address) referrer->addresses.push_back(positions_[to]);
  }

  Elf elf_;
  CallGraph graph_;
  std::vector<Elf::Symbol> symbols_;
  std::vector<Referrer> referrers_;
  std::map<std::uint32_t, std::uint32_t> positions_;  // From the symbol table to `referrers_`.
  std::map<Place, std::uint32_t> owners_;
};

}  // namespace

std::vector<Referrer> cubin_references(std::string_view bytes) {
  return RelocationReader(bytes).read();
}

}  // namespace cuweld::binary
