#include "nvcc/option_table.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace cuweld::nvcc {
namespace {

constexpr auto option_table = std::to_array<OptionSpec>({
#include "nvcc_options.inc"
});

// Each row has two spellings, so row n has the numbers 2n and 2n + 1.
constexpr std::string_view spelling_with_number(std::size_t number) {
  const OptionSpec& spec = option_table[number / 2];
  return number % 2 == 0 ? spec.long_spelling : spec.short_spelling;
}

// The checker looks up every word of every compile, and a cache hit has no time to build an index.
// So the compiler sorts the spellings. Equal ones stay in the order of their rows.
constexpr auto sorted_spellings = [] {
  std::array<std::size_t, 2 * option_table.size()> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  std::sort(numbers.begin(), numbers.end(), [](std::size_t a, std::size_t b) {
    const int order = spelling_with_number(a).compare(spelling_with_number(b));
    return order == 0 ? a < b : order < 0;
  });
  return numbers;
}();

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
  if (!word.starts_with('-')) return {};
  const std::string_view spelling = word.substr(0, word.find('='));
  const auto* at = std::ranges::lower_bound(sorted_spellings, spelling, {}, spelling_with_number);
  for (; at != sorted_spellings.end() && spelling_with_number(*at) == spelling; ++at) {
    const OptionSpec& spec = option_table[*at / 2];
    if (is_parsed_by(parser, spec, spelling)) return {&spec, spelling};
  }
  for (const OptionSpec& spec : option_table) {
    const std::string_view prefix = spec.short_spelling;
    if (!spec.allows_attached_value || !word.starts_with(prefix)) continue;
    // -t4 is --threads, but -traditional is not.
    const bool fits =
        spec.value != ValueKind::number || word.find_first_of("0123456789") == prefix.size();
    if (fits && is_parsed_by(parser, spec, prefix)) return {&spec, prefix};
  }
  return {};
}

}  // namespace cuweld::nvcc
