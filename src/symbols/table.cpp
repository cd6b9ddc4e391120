#include "symbols/table.h"

#include <fmt/core.h>

#include <atomic>
#include <future>
#include <set>
#include <thread>
#include <unordered_map>

#include "binary/bytes.h"
#include "binary/elf.h"
#include "binary/fatbin.h"
#include "binary/symbols.h"
#include "os/capacity.h"
#include "os/text.h"

namespace cuweld::symbols {
namespace {

using binary::Binding;
using binary::Code;
using binary::Referrer;

// What one object says.
struct Reading {
  std::vector<std::vector<Referrer>> images;
  std::set<std::string_view> host_variables;
  std::string gap;
};

// One image for each architecture. Machine code is the quicker to read.
std::vector<const binary::Image*> telling_images(const Object& object) {
  std::vector<const binary::Image*> images;
  std::set<arch::Architecture> seen;
  for (const Code code : {Code::sass, Code::ptx, Code::lto}) {
    for (const binary::Image& image : object.images) {
      if (image.code == code && seen.insert(image.architecture).second) images.push_back(&image);
    }
  }
  return images;
}

Reading read_symbols(const Object& object, binary::Unpacker& unpacker) try {
  Reading reading;
  for (const binary::Image* image : telling_images(object)) {
    if (!image->readable()) {
      return {.gap = fmt::format("{} has only {}, whose symbols cannot be read", object.name(),
                                 image->target())};
    }
    const std::string_view bytes = unpacker.unpack(*image);
    if (image->code == Code::ptx) {
      reading.images.push_back(binary::ptx_references(bytes));
      continue;
    }
    for (Referrer& referrer : reading.images.emplace_back(binary::cubin_references(bytes))) {
      // An instruction is 16 bytes of machine code, and about 48 of PTX.
      if (!referrer.symbol.is_variable()) referrer.symbol.size *= 3;
    }
  }
  const binary::Elf host(object.file);
  for (const binary::Elf::Symbol& symbol : host.symbols(binary::Elf::Section::symbols)) {
    if (symbol.defined && symbol.type == binary::Elf::Symbol::object) {
      reading.host_variables.insert(symbol.name);
    }
  }
  return reading;
} catch (const std::runtime_error& cause) {
  return {.gap = fmt::format("the symbols of {} cannot be read: {}", object.name(), cause.what())};
}

// Hands each object's reading to `take` in order, and holds only a few at a time.
void read_in_order(const std::vector<Object>& objects,
                   const std::function<void(Index, const Reading&)>& take) {
  constexpr std::size_t at_a_time = 64;
  for (std::size_t first = 0; first < objects.size(); first += at_a_time) {
    std::vector<Reading> readings(std::min(at_a_time, objects.size() - first));
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      binary::Unpacker unpacker;
      for (std::size_t index = next++; index < readings.size(); index = next++) {
        readings[index] = read_symbols(objects[first + index], unpacker);
      }
    };
    std::vector<std::future<void>> workers(std::min(os::usable_cores(), 8));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    for (Index index = 0; index < readings.size(); ++index) take(first + index, readings[index]);
  }
}

// Objects come in order, so a repeat can only be the last.
bool add_once(std::vector<Index>& objects, Index object) {
  if (!objects.empty() && objects.back() == object) return false;
  objects.push_back(object);
  return true;
}

class TableWriter {
 public:
  explicit TableWriter(Table& table) : table_(table) {}

  void add(Index object, const Reading& reading) {
    locals_.clear();
    for (const std::vector<Referrer>& image : reading.images) {
      std::vector<Index> indices;
      indices.reserve(image.size());
      for (const Referrer& referrer : image) indices.push_back(add_symbol(object, referrer));
      for (std::size_t i = 0; i < image.size(); ++i)
        add_references(object, indices[i], image[i], indices);
    }
    for (const Index index : table_.defined[object]) {
      Symbol& symbol = table_.symbols[index];
      if (!symbol.is_code() && reading.host_variables.contains(symbol.name)) {
        symbol.registrars.push_back(object);
      }
    }
  }

 private:
  Index add_symbol(Index object, const Referrer& referrer) {
    const binary::DeviceSymbol& given = referrer.symbol;
    const bool is_local = given.binding == Binding::local && given.defined;
    const auto [entry, is_new] =
        (is_local ? locals_ : globals_).try_emplace(given.name, table_.symbols.size());
    if (is_new) table_.symbols.push_back({.name = given.name, .kind = given.kind});
    const Index index = entry->second;
    Symbol& symbol = table_.symbols[index];
    symbol.size = std::max(symbol.size, given.size);
    if (!given.defined) {
      if (add_once(symbol.declarers, object)) table_.declared[object].push_back(index);
      return index;
    }
    if (symbol.binding != Binding::global) symbol.binding = given.binding;
    symbol.kind = given.kind;
    if (add_once(symbol.definers, object)) table_.defined[object].push_back(index);
    return index;
  }

  void add_references(Index object, Index from, const Referrer& referrer,
                      const std::vector<Index>& indices) {
    Symbol& symbol = table_.symbols[from];
    symbol.calls_indirectly |= referrer.calls_indirectly;
    symbol.takes_addresses |= !referrer.addresses.empty();
    for (const Index used : referrer.uses) {
      symbol.uses.push_back(indices[used]);
      add_once(table_.symbols[indices[used]].users, object);
    }
    std::ranges::sort(symbol.uses);
    symbol.uses.erase(std::unique(symbol.uses.begin(), symbol.uses.end()), symbol.uses.end());
    for (const Index function : referrer.addresses) {
      add_once(table_.symbols[indices[function]].address_takers, object);
    }
  }

  Table& table_;
  std::unordered_map<std::string, Index> globals_;
  std::unordered_map<std::string, Index> locals_;
};

}  // namespace

bool Symbol::is_state() const {
  // As __unnamed_1, __cudart_i2opi_f or f.const_opt.0. No variable of a user's is named so.
  const bool is_literal = binding == Binding::local && !name.starts_with("__nv_static_") &&
                          (os::starts_with_one_of(name, {"__const", "__cuda", "__unnamed_"}) ||
                           os::contains(name, ".const_opt."));
  return !is_code() && kind != binary::SymbolKind::shared && !is_literal;
}

bool Symbol::is_missing() const {
  return definers.empty() && binary::needs_definition({.name = name, .kind = kind, .size = size});
}

Table::Table(const std::vector<Object>& objects)
    : defined(objects.size()), declared(objects.size()) {
  TableWriter writer(*this);
  read_in_order(objects, [&](Index object, const Reading& reading) {
    if (gap.empty()) gap = reading.gap;
    writer.add(object, reading);
  });
}

void Table::spread(Marks& marks) const {
  std::vector<std::vector<Index>> referrers(symbols.size());
  std::vector<Index> queue;
  for (Index index = 0; index < symbols.size(); ++index) {
    for (const Index used : symbols[index].uses) referrers[used].push_back(index);
    if (marks[index]) queue.push_back(index);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Index referrer : referrers[queue[next]]) {
      if (marks[referrer]) continue;
      marks[referrer] = marks[queue[next]];
      queue.push_back(referrer);
    }
  }
}

}  // namespace cuweld::symbols
