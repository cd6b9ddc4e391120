#include "diagnose/queries/misrouted_flags.h"

#include <algorithm>

#include "diagnose/queries/architectures.h"

namespace cuweld::diagnose {
namespace {

// Whether an option is written directly before a value. If the option is given several times, this
// tells which occurrence has that value.
bool stands_before(const OriginChain& option, const OriginChain& value) {
  const Mention& first = option.front();
  const Mention& second = value.front();
  return first.call == second.call && first.span.end <= second.span.begin &&
         os::split(first.file().text({first.span.end, second.span.begin}), " \t\r\n;\"").empty();
}

}  // namespace

std::vector<MisroutedFlags> trace_flags(const Project& project, const std::vector<Flag>& flags,
                                        const Words& words, std::string_view language) {
  std::vector<MisroutedFlags> groups;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    if (std::find(flags.begin(), flag, *flag) != flag) continue;
    const auto values = flag->value.empty()
                            ? OriginChains{}
                            : origins_of_argument(project, words, flag->value, language);
    for (OriginChain& origin : origins_of_argument(project, words, flag->option, language)) {
      MisroutedFlag misrouted{*flag, std::move(origin)};
      const auto value = std::ranges::find_if(values, [&](const OriginChain& each) {
        return stands_before(misrouted.origin, each) ||
               (!each.front().literal && each.back().call == misrouted.origin.back().call);
      });
      if (value != values.end()) misrouted.value_origin = *value;
      if (value == values.end() && !values.empty() && misrouted.origin.front().literal) continue;
      auto group =
          std::ranges::find(groups, misrouted.origin.back().call,
                            [](const MisroutedFlags& each) { return &applying_call(each); });
      if (group == groups.end()) group = groups.emplace(groups.end());
      group->push_back(std::move(misrouted));
    }
  }
  return groups;
}

std::vector<Flag> distinct_flags(const MisroutedFlags& group) {
  std::vector<Flag> flags;
  for (const MisroutedFlag& misrouted : group) {
    if (!os::has(flags, misrouted.flag)) flags.push_back(misrouted.flag);
  }
  return flags;
}

const Call& applying_call(const MisroutedFlags& group) { return *group.front().origin.back().call; }

std::string applying_variable(const MisroutedFlags& group) {
  return project::Variables::assigned_by(applying_call(group));
}

OriginChains all_origins(const MisroutedFlags& group) {
  OriginChains origins;
  for (const MisroutedFlag& each : group) {
    origins.push_back(each.origin);
    if (!each.value_origin.empty()) origins.push_back(each.value_origin);
  }
  return origins;
}

void DiagnosesByCall::add(const Step& step, const std::vector<MisroutedFlags>& groups,
                          const std::function<Diagnosis(const MisroutedFlags&)>& describe) {
  for (const MisroutedFlags& group : groups) {
    const auto [entry, is_new] = indices_.try_emplace(&applying_call(group), diagnoses.size());
    if (is_new) diagnoses.push_back(describe(group));
    append(diagnoses[entry->second].explains, context_.errors_of(step));
  }
}

}  // namespace cuweld::diagnose
