#include "nvcc/option_table.h"

#include <array>
#include <unordered_map>
#include <vector>

namespace cuweld::nvcc {
namespace {

constexpr auto option_table = std::to_array<OptionSpec>({
#include "nvcc_options.inc"
});

// The checker looks up every word of every compile, so a search through the rows is too slow.
struct OptionIndex {
  std::unordered_multimap<std::string_view, const OptionSpec*> by_spelling;
  std::vector<const OptionSpec*> with_attached_value;

  OptionIndex() : by_spelling(2 * option_table.size()) {
    for (const OptionSpec& spec : option_table) {
      if (!spec.long_spelling.empty()) by_spelling.emplace(spec.long_spelling, &spec);
      if (!spec.short_spelling.empty()) by_spelling.emplace(spec.short_spelling, &spec);
      if (spec.allows_attached_value) with_attached_value.push_back(&spec);
    }
  }
};

bool is_parsed_by(Tool parser, const OptionSpec& spec, std::string_view spelling) {
  return spec.parser == parser || (parser == Tool::nvcc && spec.parser == Tool::host) ||
         (parser == Tool::host && spec.is_known_to_host(spelling));
}

}  // namespace

std::string_view OptionSpec::name() const {
  return long_spelling.empty() ? short_spelling.substr(1) : long_spelling.substr(2);
}

bool OptionSpec::is_known_to_host(std::string_view spelling) const {
  return host == HostKnows::both ||
         host == (spelling == long_spelling ? HostKnows::long_spelling : HostKnows::short_spelling);
}

OptionMatch find_option(std::string_view word, Tool parser) {
  static const OptionIndex index;
  const std::string_view spelling = word.substr(0, word.find('='));
  const OptionSpec* first = nullptr;  // Of two rows with one spelling, the earlier one counts.
  for (auto [at, end] = index.by_spelling.equal_range(spelling); at != end; ++at) {
    if (is_parsed_by(parser, *at->second, spelling) && (!first || at->second < first)) {
      first = at->second;
    }
  }
  if (first) return {first, spelling};

  for (const OptionSpec* spec : index.with_attached_value) {
    const std::string_view prefix = spec->short_spelling;
    if (!word.starts_with(prefix) || !is_parsed_by(parser, *spec, prefix)) continue;
    // -t4 is --threads, but -traditional is not.
    const bool is_number = word.find_first_of("0123456789") == prefix.size();
    if (is_number || spec->value != ValueKind::number) return {spec, prefix};
  }
  return {};
}

}  // namespace cuweld::nvcc
