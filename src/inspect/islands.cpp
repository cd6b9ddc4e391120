// `cuweld inspect --islands`: how a device link would be split, and why.

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>
#include <numeric>

#include "binary/symbols.h"
#include "inspect/output.h"
#include "os/error.h"
#include "os/units.h"
#include "symbols/batches.h"

namespace cuweld::inspect {
namespace {

using symbols::Index;
using symbols::JoinReason;

struct JoinText {
  const char* name;  // JSON uses it, so it must not change.
  const char* sentence;
};

// In the order of the enumeration. {0} and {1} are the objects, and {2} is the symbol.
constexpr auto join_texts = std::to_array<JoinText>({
    {"reference", "{0} and {1} share {2}"},
    {"duplicate", "{0} and {1} both define {2}"},
    {"weak-variable", "{0} and {1} share the inline or template variable {2}"},
    {"function-address", "{0} and {1} both take the address of {2}"},
    {"indirect-call", "{0} calls through a pointer or makes one, with {2}, and so does {1}"},
    {"device-runtime", "{0} needs the device runtime, for {2}, and so does {1}"},
    {"private-state", "{0} and {1} both define {2}"},
});

const JoinText& text_of(JoinReason reason) {
  return join_texts.at(static_cast<std::size_t>(reason));
}

std::string quoted_name(const symbols::Symbol& symbol) {
  return '`' + shortened(binary::demangle(symbol.name), 120) + '`';
}

std::string why_not_borrowed(const symbols::Symbol& cause) {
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

struct SplitLink {
  explicit SplitLink(const std::vector<std::string>& files)
      : inputs(files), table(inputs.objects), why_unsplit(reason_not_to_split(inputs, table)) {
    if (inputs.objects.empty()) {
      throw os::Error(
          why_unsplit.empty() ? "none of the files has relocatable device code" : why_unsplit,
          "give the objects and archives of a device link, compiled with -rdc=true");
    }
    const bool is_complete = table.read_error.empty() && inputs.irregular_input.empty();
    islands = is_complete ? find_islands(table)
                          : std::vector<symbols::Island>{{every_index(inputs.objects.size())}};
    batches = why_unsplit.empty() ? make_batches(inputs, table, islands, {})
                                  : std::vector<symbols::Batch>{{every_index(islands.size())}};
  }

  std::vector<std::string> object_names(const std::vector<Index>& objects) const {
    std::vector<std::string> names;
    for (const Index object : objects) names.push_back(inputs.objects[object].name());
    return names;
  }

  symbols::Inputs inputs;
  symbols::SymbolTable table;
  std::string why_unsplit;
  std::vector<symbols::Island> islands;
  std::vector<symbols::Batch> batches;
};

std::string describe_join(const symbols::Join& join, const SplitLink& link) {
  const symbols::Symbol& cause = link.table.symbols[join.cause];
  const std::vector<std::string> objects = link.object_names({join.object, join.other});
  std::string text = fmt::format(fmt::runtime(text_of(join.reason).sentence), objects[0],
                                 objects[1], quoted_name(link.table.symbols[join.symbol]));
  if (join.reason == JoinReason::private_state) {
    text += ", which reaches the file-local " + quoted_name(cause);
  } else if (join.reason == JoinReason::reference) {
    if (join.cause != join.symbol) text += ", and with it " + quoted_name(cause);
    text += ", which " + why_not_borrowed(cause);
  }
  return text;
}

std::string describe_batch(const symbols::Batch& batch, const symbols::SymbolTable& table) {
  std::vector<Index> numbers = batch.islands;
  for (Index& number : numbers) ++number;
  std::string reason = "that is cheaper";
  if (!batch.same_named_statics.empty()) {
    reason = "several of their files use a file-local " +
             quoted_name(table.symbols[batch.same_named_statics[0]]);
  } else if (!batch.constants.empty()) {
    reason = "their __constant__ variables, such as " +
             quoted_name(table.symbols[batch.constants[0]]) + ", share one bank";
  }
  return fmt::format("Islands {} are linked together, as {}.", fmt::join(numbers, ", "), reason);
}

}  // namespace

std::string islands_as_text(const std::vector<std::string>& files) {
  const SplitLink link(files);
  std::string text;
  const auto add_line = [&](const std::string& line) { text += printable(line) + '\n'; };
  add_line(fmt::format("{} in {}, linked in {}",
                       os::format_count(link.inputs.objects.size(), "object"),
                       os::format_count(link.islands.size(), "island"),
                       os::format_count(link.batches.size(), "part")));
  add_line("");
  for (const symbols::Island& island : link.islands) {
    add_line(fmt::format("Island {}: {}", &island - link.islands.data() + 1,
                         fmt::join(link.object_names(island.members), ", ")));
    for (const symbols::Join& join : island.joins) add_line("  " + describe_join(join, link));
    const auto sources = link.object_names(borrowed_objects(island.members, link.table));
    if (!sources.empty()) add_line(fmt::format("  borrows from {}", fmt::join(sources, ", ")));
  }
  if (!link.why_unsplit.empty()) {
    add_line("");
    add_line("One link is made, as " + link.why_unsplit + '.');
    return text;
  }
  if (link.batches.size() < link.islands.size()) add_line("");
  for (const symbols::Batch& batch : link.batches) {
    if (batch.islands.size() > 1) add_line(describe_batch(batch, link.table));
  }
  return text;
}

std::string islands_as_json(const std::vector<std::string>& files) {
  const SplitLink link(files);
  using Json = nlohmann::ordered_json;
  Json islands = Json::array();
  for (const symbols::Island& island : link.islands) {
    Json joins = Json::array();
    for (const symbols::Join& join : island.joins) {
      joins.push_back({{"clause", text_of(join.reason).name},
                       {"objects", link.object_names({join.object, join.other})},
                       {"symbol", link.table.symbols[join.symbol].name},
                       {"cause", link.table.symbols[join.cause].name},
                       {"message", describe_join(join, link)}});
    }
    islands.push_back({{"objects", link.object_names(island.members)},
                       {"borrows", link.object_names(borrowed_objects(island.members, link.table))},
                       {"ties", joins}});
  }
  Json links = Json::array();
  const auto mangled = [&](const std::vector<Index>& variables) {
    Json names = Json::array();
    for (const Index variable : variables) names.push_back(link.table.symbols[variable].name);
    return names;
  };
  for (const symbols::Batch& batch : link.batches) {
    links.push_back({{"islands", batch.islands},
                     {"namesakes", mangled(batch.same_named_statics)},
                     {"constants", mangled(batch.constants)}});
  }
  const Json document = {{"islands", islands},
                         {"links", links},
                         {"obstacle", link.why_unsplit.empty() ? Json() : Json(link.why_unsplit)}};
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cuweld::inspect
