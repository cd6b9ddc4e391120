#include "launcher/statistics.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "launcher/ledger.h"
#include "os/units.h"

namespace cuweld::launcher {
namespace {

struct Outcome {
  const char* counter;
  const char* field;
  const char* description;
};

constexpr auto outcomes = std::to_array<Outcome>({
    {counter::unchanged, "unchanged", "unchanged, with no compiler started"},
    {counter::same_tokens, "same_tokens", "the same once preprocessed"},
    {counter::partly_reused, "partly_reused", "compiled in part"},
    {counter::compiled, "compiled", "compiled in full"},
    {counter::failed, "failed", "failed"},
});

constexpr auto link_outcomes = std::to_array<Outcome>({
    {counter::link_reused, "unchanged", "with no device code linked again"},
    {counter::link_partly_reused, "partly_reused", "linked in part"},
    {counter::linked, "linked", "linked in full"},
    {counter::link_failed, "failed", "failed"},
});

constexpr auto remote_counts = std::to_array<Outcome>({
    {counter::remote_hits, "hits", "entries found in the shared cache"},
    {counter::remote_misses, "misses", "entries not found there"},
    {counter::remote_uploads, "uploads", "entries handed over for upload"},
    {counter::remote_faults, "faults", "launches that met a fault"},
});

// The counters whose names begin so, by the rest of their names.
cache::Counters family(const cache::Counters& counters, std::string_view prefix) {
  cache::Counters members;
  for (const auto& [name, count] : counters) {
    if (name.starts_with(prefix)) members[name.substr(prefix.size())] = count;
  }
  return members;
}

// Empty if no other machine has been used.
std::string describe_remote(cache::Counters& counters) {
  const cache::Counters steps = family(counters, counter::ran_remotely);
  bool is_used = !steps.empty();
  std::string text = "\nRemote:\n";
  for (const Outcome& count : remote_counts) {
    is_used |= counters[count.counter] > 0;
    text += fmt::format("{:8}  {}\n", counters[count.counter], count.description);
  }
  for (const auto& [tool, count] : steps) {
    text += fmt::format("{:8}  runs of {} on the cluster\n", count, tool);
  }
  return is_used ? text : "";
}

}  // namespace

std::string describe(const cache::Usage& usage) {
  return fmt::format("{} {}, {}", usage.entries, usage.entries == 1 ? "entry" : "entries",
                     os::format_size(usage.bytes, os::SizeUnits::binary));
}

std::string statistics_as_text(const cache::Settings& settings, const cache::Store& store) {
  cache::Counters counters = store.counters();
  std::string text = fmt::format("Folder: {}\nSize: {} of {}\nTime saved: {}\n\nCompiles:\n",
                                 settings.folder.string(), describe(store.usage()),
                                 os::format_size(settings.limit, os::SizeUnits::binary),
                                 os::format_duration(counters[counter::saved_milliseconds]));
  for (const Outcome& outcome : outcomes) {
    text += fmt::format("{:8}  {}\n", counters[outcome.counter], outcome.description);
  }
  text += "\nDevice links:\n";
  for (const Outcome& outcome : link_outcomes) {
    text += fmt::format("{:8}  {}\n", counters[outcome.counter], outcome.description);
  }
  const cache::Counters runs = family(counters, counter::ran);
  if (!runs.empty()) text += "\nSteps run, and reused:\n";
  for (const auto& [stage, count] : runs) {
    text += fmt::format("{:8}{:8}  {}\n", count, counters[counter::reused + stage], stage);
  }
  text += describe_remote(counters);
  for (const auto& [prefix, title] : {std::pair(counter::unsplit, "Linked as one"),
                                      std::pair(counter::passed, "Passed through to nvcc")}) {
    const cache::Counters reasons = family(counters, prefix);
    if (!reasons.empty()) text += fmt::format("\n{}, because of:\n", title);
    for (const auto& [reason, count] : reasons) text += fmt::format("{:8}  {}\n", count, reason);
  }
  return text;
}

std::string statistics_as_json(const cache::Settings& settings, const cache::Store& store) {
  using Json = nlohmann::ordered_json;
  cache::Counters counters = store.counters();
  const cache::Usage usage = store.usage();
  Json compiles;
  for (const Outcome& outcome : outcomes) compiles[outcome.field] = counters[outcome.counter];
  Json links;
  for (const Outcome& outcome : link_outcomes) links[outcome.field] = counters[outcome.counter];
  Json remote;
  for (const Outcome& count : remote_counts) remote[count.field] = counters[count.counter];
  remote["steps_run"] = family(counters, counter::ran_remotely);
  const Json document = {
      {"folder", settings.folder.string()},
      {"entries", usage.entries},
      {"bytes", usage.bytes},
      {"limit", settings.limit},
      {"seconds_saved", static_cast<double>(counters[counter::saved_milliseconds]) / 1000},
      {"compiles", compiles},
      {"links", links},
      {"linked_as_one", family(counters, counter::unsplit)},
      {"steps_run", family(counters, counter::ran)},
      {"steps_reused", family(counters, counter::reused)},
      {"passed_through", family(counters, counter::passed)},
      {"remote", remote}};
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cuweld::launcher
