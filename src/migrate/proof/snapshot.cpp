#include "migrate/proof/snapshot.h"

#include <algorithm>
#include <array>

#include "migrate/containers.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// These are in the order of SettingKind.
constexpr std::array kind_names{
    // Of a compile.
    "compiler", "definition", "include path", "standard", "optimisation", "architectures",
    "device code", "position independence", "debug information", "warning", "option", "output",
    // Of a target.
    "source", "device link", "library", "order of libraries", "library directory", "run path",
    "link option", "CUDA runtime",
    // Of a binary.
    "GPU code:", "needed library", "exported symbol",
    // Of the project.
    "custom command for", "custom target", "test", "install rule", "generated line",
    // Of a whole record.
    "the build step"};
static_assert(kind_names.size() == static_cast<std::size_t>(SettingKind::existence) + 1);

std::vector<Difference> differences_between(const Record& before, const Record& after) {
  std::map<SettingKey, std::pair<std::string, std::string>> values;
  for (const auto& [key, value] : before.settings) values[key].first = value;
  for (const auto& [key, value] : after.settings) values[key].second = value;
  std::vector<Difference> differences;
  for (const auto& [key, pair] : values) {
    if (pair.first == pair.second) continue;
    differences.push_back({before.target, before.source, key, pair.first, pair.second});
  }
  return differences;
}

// A compile may move to an object library, so its target is not part of its identity.
std::pair<std::filesystem::path, std::string> identity_of(const Record& record) {
  return {record.source, record.source.empty() ? record.target : ""};
}

}  // namespace

std::string Difference::description() const {
  const auto on_one_line = [](const std::string& text) { return join(os::split(text, "\n")); };
  std::string subject = kind_names[static_cast<std::size_t>(key.kind)];
  if (!is_new() && !is_lost()) {
    return fmt::format("{}{}{}: [{}] becomes [{}]", subject, key.name.empty() ? "" : " ", key.name,
                       on_one_line(before), on_one_line(after));
  }
  const std::string value = on_one_line(before + after);
  const bool value_has_name = os::contains(value, key.name) || is(SettingKind::warning);
  if (!value_has_name) subject += " " + key.name;
  if (value != present) subject += value_has_name ? " " + value : " (" + value + ")";
  return subject + (is_lost() ? " is lost" : " is new");
}

std::vector<Difference> compare(const Snapshot& before, const Snapshot& after) {
  std::map<decltype(identity_of({})), std::vector<const Record*>> unpaired;
  for (const Record& record : after) unpaired[identity_of(record)].push_back(&record);

  std::vector<Difference> differences;
  const auto pair_with_closest = [&](const Record& record, bool in_same_target) {
    std::vector<const Record*>& all = unpaired[identity_of(record)];
    std::vector<const Record*> candidates = all;
    std::erase_if(candidates,
                  [&](auto* each) { return in_same_target && each->target != record.target; });
    if (candidates.empty()) return false;
    const Record* closest = std::ranges::min(
        candidates, {}, [&](auto* each) { return differences_between(record, *each).size(); });
    append(differences, differences_between(record, *closest));
    std::erase(all, closest);
    return true;
  };

  std::vector<const Record*> moved;
  for (const Record& record : before) {
    if (!pair_with_closest(record, /*in_same_target=*/true)) moved.push_back(&record);
  }
  for (const Record* record : moved) {
    if (pair_with_closest(*record, /*in_same_target=*/false)) continue;
    differences.push_back({record->target, record->source, {SettingKind::existence}, present, ""});
  }
  for (const auto& [identity, records] : unpaired) {
    for (const Record* record : records) {
      differences.push_back(
          {record->target, record->source, {SettingKind::existence}, "", present});
    }
  }
  return differences;
}

}  // namespace cuweld::migrate
