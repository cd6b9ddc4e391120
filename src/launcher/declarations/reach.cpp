#include "launcher/declarations/reach.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "os/text.h"

namespace cuweld::launcher {
namespace {

// A decimal or hexadecimal `int`, with or without a minus sign and brackets, in [at, end).
std::optional<std::int64_t> literal_in(const Tokens& tokens, Index at, Index end) {
  if (tokens[at] == "(" && tokens.skip(at) == end) return literal_in(tokens, at + 1, end - 1);
  const bool is_negative = tokens[at] == "-";
  if (at + (is_negative ? 2 : 1) != end) return std::nullopt;
  std::string_view digits = tokens[end - 1];
  const bool is_hexadecimal = digits.starts_with("0x");
  if (is_hexadecimal) digits.remove_prefix(2);
  std::int32_t value = 0;
  const auto [stop, error] =
      std::from_chars(digits.begin(), digits.end(), value, is_hexadecimal ? 16 : 10);
  const bool is_octal = !is_hexadecimal && digits.size() > 1 && digits[0] == '0';
  if (error != std::errc() || stop != digits.end() || is_octal) return std::nullopt;
  return is_negative ? -value : value;
}

// Calls `use` with each symbol that a declaration's own tokens use.
template <typename Use>
void for_each_use(const Declarations& declarations, Index index, const Role& role, const Use& use) {
  const Tokens& tokens = declarations.tokens();
  declarations.for_each_own_token(index, [&](Index token) {
    if (token != declarations[index].name || !role.is_called_by_name) use(tokens.symbol(token));
    if (tokens.kind(token) != TokenKind::directive) return;
    for (const std::string_view name : names_in_text(tokens[token])) use(tokens.find(name));
  });
}

}  // namespace

std::vector<bool> reached(const Declarations& declarations, const std::vector<Role>& roles) {
  const Tokens& tokens = declarations.tokens();
  std::vector<std::vector<Index>> waiting(tokens.symbol_count());
  std::vector<bool> is_reached(declarations.size());
  std::vector<Index> unread;
  const auto reach = [&](Index index) {
    if (index == no_index || is_reached[index]) return;
    is_reached[index] = true;
    unread.push_back(index);
  };
  const auto use = [&](Symbol name) {
    if (name != 0 && !waiting[name].empty())
      std::ranges::for_each(std::exchange(waiting[name], {}), reach);
  };
  for (Index index = 0; index < declarations.size(); ++index) {
    if (roles[index].need == Need::always) reach(index);
    if (roles[index].need == Need::when_named ||
        declarations[index].kind == Declaration::Kind::enumerator)
      waiting[tokens.symbol(declarations[index].name)].push_back(index);
  }
  while (!unread.empty()) {
    const Index index = unread.back();
    unread.pop_back();
    const Declaration& each = declarations[index];
    reach(each.parent);
    for (Index member = index + 1; member < each.next; member = declarations[member].next) {
      if (roles[member].need == Need::with_parent) reach(member);
    }
    for_each_use(declarations, index, roles[index], use);
  }
  return is_reached;
}

void separate_enumerators(const Declarations& declarations, Index enumeration,
                          std::vector<Role>& roles) {
  const Tokens& tokens = declarations.tokens();
  const Index first = enumeration + 1;
  const Index last = declarations[enumeration].next;
  std::optional<std::int64_t> value = -1;
  for (Index index = first; index < last && value; ++index) {
    const Index after_name = declarations[index].name + 1;
    const Index end =
        declarations[index].end - (tokens[declarations[index].end - 1] == "," ? 1 : 0);
    if (after_name == end) {
      ++*value;
    } else {
      value = tokens[after_name] == "=" ? literal_in(tokens, after_name + 1, end) : std::nullopt;
    }
    roles[index] = {.need = Need::when_named, .value = value};
  }
  if (!value) std::fill(roles.begin() + first, roles.begin() + last, Role{Need::with_parent});
}

std::string summary_of_values(const Declarations& declarations, Index index,
                              const std::vector<Role>& roles) {
  const Declaration& each = declarations[index];
  // The need shows whether the others may be missing.
  if (const Role& role = roles[index]; role.value)
    return fmt::format("{}={} {}", declarations.tokens()[each.name], *role.value,
                       role.need == Need::when_named);
  if (each.kind != Declaration::Kind::enumeration) return {};

  // Compilers may assume that a value has no more bits than the enumerators need.
  bool has_negative = false;
  std::uint64_t bits = 0;
  for (Index member = index + 1; member < each.next; ++member) {
    const std::int64_t value = roles[member].value.value_or(0);
    has_negative |= value < 0;
    bits |= value < 0 ? ~value : value;
  }
  return fmt::format("{}{}", has_negative ? '-' : '+', std::bit_width(bits));
}

}  // namespace cuweld::launcher
