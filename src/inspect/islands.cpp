#include "inspect/islands.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>
#include <numeric>

#include "binary/symbols.h"
#include "inspect/layout.h"
#include "os/error.h"
#include "os/units.h"

namespace cuweld::inspect {
namespace {

using symbols::Clause;
using symbols::Index;

struct ClauseWords {
  const char* name;  // JSON uses it, so it must not change.
  const char* sentence;
};

// In the order of the enumeration. {0} and {1} are the objects, and {2} is the symbol.
constexpr auto clause_words = std::to_array<ClauseWords>({
    {"reference", "{0} and {1} share {2}"},
    {"duplicate", "{0} and {1} both define {2}"},
    {"weak-variable", "{0} and {1} share the inline or template variable {2}"},
    {"function-address", "{0} and {1} both take the address of {2}"},
    {"indirect-call", "{0} calls through a pointer or makes one, with {2}, and so does {1}"},
    {"device-runtime", "{0} needs the device runtime, for {2}, and so does {1}"},
    {"private-state", "{0} and {1} both define {2}"},
});

const ClauseWords& words_for(Clause clause) {
  return clause_words.at(static_cast<std::size_t>(clause));
}

std::string quoted_name(const symbols::Symbol& symbol) {
  return '`' + shortened(binary::demangle(symbol.name), 120) + '`';
}

std::string what_stands_in_the_way(const symbols::Symbol& cause) {
  if (cause.is_missing()) return "is in none of the objects";
  if (cause.is_kernel()) return "is a kernel";
  if (cause.is_state()) return "is a variable";
  if (cause.calls_indirectly) return "calls through a pointer";
  return cause.takes_addresses ? "takes a function's address" : "is used by address";
}

std::vector<Index> every_index(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

IslandMap::IslandMap(const std::vector<std::string>& files)
    : inputs_(files), table_(inputs_.objects), obstacle_(obstacle_to_splitting(inputs_, table_)) {
  if (inputs_.objects.empty()) {
    throw os::Error(obstacle_.empty() ? "none of the files has relocatable device code" : obstacle_,
                    "give the objects and archives of a device link, compiled with -rdc=true");
  }
  const bool is_all_known = table_.gap.empty() && inputs_.oddity.empty();
  islands_ = is_all_known ? find_islands(table_)
                          : std::vector<symbols::Island>{{every_index(inputs_.objects.size())}};
  batches_ = obstacle_.empty() ? make_batches(inputs_, table_, islands_, {})
                               : std::vector<symbols::Batch>{{every_index(islands_.size())}};
}

std::vector<std::string> IslandMap::names_of(const std::vector<Index>& objects) const {
  std::vector<std::string> names;
  names.reserve(objects.size());
  for (const Index object : objects) names.push_back(inputs_.objects[object].name());
  return names;
}

std::string IslandMap::describe(const symbols::Tie& tie) const {
  const symbols::Symbol& symbol = table_.symbols[tie.symbol];
  const symbols::Symbol& cause = table_.symbols[tie.cause];
  std::string text =
      fmt::format(fmt::runtime(words_for(tie.clause).sentence), inputs_.objects[tie.object].name(),
                  inputs_.objects[tie.other].name(), quoted_name(symbol));
  if (tie.clause == Clause::private_state)
    return text + ", which reaches the file-local " + quoted_name(cause);
  if (tie.clause != Clause::reference) return text;
  if (tie.cause != tie.symbol)
    return fmt::format("{}, and with it {}, which {}", text, quoted_name(cause),
                       what_stands_in_the_way(cause));
  return text + ", which " + what_stands_in_the_way(cause);
}

std::string IslandMap::describe(const symbols::Batch& batch) const {
  std::vector<Index> numbers = batch.islands;
  for (Index& number : numbers) ++number;
  std::string reason = "that is cheaper";
  if (!batch.namesakes.empty()) {
    reason = "several of their files use a file-local " +
             quoted_name(table_.symbols[batch.namesakes[0]]);
  } else if (!batch.constants.empty()) {
    reason = "their __constant__ variables, such as " +
             quoted_name(table_.symbols[batch.constants[0]]) + ", share one bank";
  }
  return fmt::format("Islands {} are linked together, as {}.", fmt::join(numbers, ", "), reason);
}

std::string IslandMap::as_text() const {
  std::string text;
  const auto add_line = [&](const std::string& line) { text += printable(line) + '\n'; };
  add_line(fmt::format("{} in {}, linked in {}", os::format_count(inputs_.objects.size(), "object"),
                       os::format_count(islands_.size(), "island"),
                       os::format_count(batches_.size(), "part")));
  add_line("");
  for (const symbols::Island& island : islands_) {
    add_line(fmt::format("Island {}: {}", &island - islands_.data() + 1,
                         fmt::join(names_of(island.members), ", ")));
    for (const symbols::Tie& tie : island.ties) add_line("  " + describe(tie));
    const std::vector<std::string> lenders = names_of(lenders_to(island.members, table_));
    if (!lenders.empty()) add_line(fmt::format("  borrows from {}", fmt::join(lenders, ", ")));
  }
  if (!obstacle_.empty() || batches_.size() < islands_.size()) add_line("");
  if (!obstacle_.empty()) add_line("One link is made, as " + obstacle_ + '.');
  for (const symbols::Batch& batch : batches_) {
    if (obstacle_.empty() && batch.islands.size() > 1) add_line(describe(batch));
  }
  return text;
}

std::string IslandMap::as_json() const {
  using Json = nlohmann::ordered_json;
  Json islands = Json::array();
  for (const symbols::Island& island : islands_) {
    Json ties = Json::array();
    for (const symbols::Tie& tie : island.ties) {
      ties.push_back({{"clause", words_for(tie.clause).name},
                      {"objects", names_of({tie.object, tie.other})},
                      {"symbol", table_.symbols[tie.symbol].name},
                      {"cause", table_.symbols[tie.cause].name},
                      {"message", describe(tie)}});
    }
    islands.push_back({{"objects", names_of(island.members)},
                       {"borrows", names_of(lenders_to(island.members, table_))},
                       {"ties", ties}});
  }
  Json links = Json::array();
  const auto mangled = [&](const std::vector<Index>& variables) {
    Json names = Json::array();
    for (const Index variable : variables) names.push_back(table_.symbols[variable].name);
    return names;
  };
  for (const symbols::Batch& batch : batches_) {
    links.push_back({{"islands", batch.islands},
                     {"namesakes", mangled(batch.namesakes)},
                     {"constants", mangled(batch.constants)}});
  }
  const Json document = {{"islands", islands},
                         {"links", links},
                         {"obstacle", obstacle_.empty() ? Json() : Json(obstacle_)}};
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cuweld::inspect
