#include "launcher/declarations/key.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "launcher/declarations/token_hash.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// The bodies that are in the key only for what they instantiate, as nothing that runs names them.
std::vector<Index> bodies_never_run(const Declarations& declarations, std::vector<Role> roles,
                                    const std::vector<bool>& is_reached) {
  const Tokens& tokens = declarations.tokens();
  std::vector<Index> bodies;
  std::vector<bool> escapes(tokens.symbol_count());
  for (Index index = 0; index < declarations.size(); ++index) {
    const Declaration& each = declarations[index];
    roles[index].need = is_reached[index] ? Need::always : Need::for_members;
    if (!is_reached[index] || each.kind != Declaration::Kind::body ||
        !roles[index].is_called_by_name || declarations.is_constexpr(declarations[each.parent]) ||
        declarations.has_attribute(each.parent, {"global"})) {
      continue;
    }
    bodies.push_back(index);
    // A function that is a template's argument may be run by a kernel that the template launches.
    for (Index at = each.begin; at < each.end; ++at) {
      if (tokens[at + 1] != "(") escapes[tokens.symbol(at)] = true;
    }
  }
  for (const Index body : bodies) {
    if (!escapes[tokens.symbol(declarations[body].name)]) roles[body].need = Need::when_named;
  }
  const std::vector<bool> may_run = reached(declarations, roles);
  std::erase_if(bodies, [&](Index body) { return may_run[body]; });
  return bodies;
}

// Those of the project's headers. cicc emits none of them.
std::vector<Index> host_bodies(const Declarations& declarations) {
  const std::vector<bool> is_host = host_only_functions(declarations);
  std::vector<Index> bodies;
  for (Index index = 0; index < declarations.size(); ++index) {
    const Declaration& each = declarations[index];
    if (is_host[index] && each.kind == Declaration::Kind::body &&
        !declarations.is_in_main_file(each.begin))
      bodies.push_back(index);
  }
  return bodies;
}

// Whether a token is the second of `__FILE__, __LINE__`. A prefix map may have changed the path.
bool is_line_number(const Tokens& tokens, Index at) {
  if (tokens.kind(at) != TokenKind::number || tokens[at - 1] != "," ||
      !os::is_one_of(tokens[at + 1], {",", ")"}) || !tokens[at - 2].ends_with('"')) {
    return false;
  }
  const std::string_view file = tokens.region_of(at).file;
  const std::string_view path = tokens[at - 2].substr(0, tokens[at - 2].size() - 1);
  return path.ends_with(file.substr(file.rfind('/') + 1)) && tokens[at].size() < 9 &&
         tokens[at][0] != '0' &&
         tokens[at].find_first_not_of("0123456789") == std::string_view::npos;
}

// The first of the limits at which a narrowing conversion of the number would warn.
std::string_view range_of_line_number(std::string_view digits) {
  const int line = std::stoi(std::string(digits));
  return line < 128 ? "char" : line < 256 ? "unsigned char" : line < 32768 ? "short" : digits;
}

// Marks the 12 of `f("a.h", 12)` in those bodies, unless the call could be evaluated early.
void mark_line_numbers(const Declarations& declarations, const std::vector<Index>& bodies,
                       std::vector<bool>& is_marked) {
  const Tokens& tokens = declarations.tokens();
  std::vector<bool> is_function(tokens.symbol_count());
  std::vector<bool> is_evaluated(tokens.symbol_count());
  for (const Declaration& each : declarations) {
    if (each.kind != Declaration::Kind::function) continue;
    is_function[tokens.symbol(each.name)] = true;
    if (declarations.is_constexpr(each)) is_evaluated[tokens.symbol(each.name)] = true;
  }
  for (const Index body : bodies) {
    for (Index call = declarations[body].begin; call < declarations[body].end; ++call) {
      const Symbol callee = tokens.symbol(call);
      if (tokens[call + 1] != "(" || !is_function[callee] || is_evaluated[callee]) continue;
      const bool declares_a_variable =
          tokens.is_name(call - 1) || tokens[call - 1].starts_with('>');
      if (declares_a_variable) continue;
      for (Index at = call + 2; at < tokens.skip(call + 1); at = tokens.skip(at)) {
        if (is_line_number(tokens, at)) is_marked[at] = true;
      }
    }
  }
}

os::Digest hash_of_reached(const Declarations& declarations, const std::vector<Role>& roles,
                           const std::vector<bool>& is_reached, UnusedCode unused) {
  const Tokens& tokens = declarations.tokens();
  std::vector<bool> is_left_out(tokens.size());
  TokenHash values(declarations);
  for (Index index = 0; index < declarations.size(); ++index) {
    const Declaration::Kind kind = declarations[index].kind;
    if (is_reached[index] && (roles[index].value || kind == Declaration::Kind::enumeration))
      values.add_text(summary_of_values(declarations, index, roles));
    if (!is_reached[index] || roles[index].value)
      declarations.for_each_own_token(index, [&](Index token) { is_left_out[token] = true; });
  }
  std::vector<bool> is_line(tokens.size());
  mark_line_numbers(declarations, bodies_never_run(declarations, roles, is_reached), is_line);
  if (unused.is_device_pass) mark_line_numbers(declarations, host_bodies(declarations), is_line);
  TokenHash hash(declarations);
  for (Index token = 0; token < tokens.size(); ++token) {
    if (is_left_out[token]) continue;
    if (is_line[token]) {
      hash.add_text(range_of_line_number(tokens[token]));
    } else {
      hash.add(token);
    }
    if (tokens[token] == "__builtin_LINE")
      hash.add_text(fmt::format("{}:{}", tokens.region_of(token).file, tokens.line_of(token)));
  }
  return cache::key_of(hash.digest(), values.digest());
}

void sort_and_merge(std::vector<std::uint64_t>& hashes) {
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
}

// The members that go with an unused class are left out: they are used only through its name.
std::vector<std::uint64_t> unused_names(const Declarations& declarations,
                                        const std::vector<Role>& roles,
                                        const std::vector<bool>& is_reached, Index begin,
                                        Index end) {
  std::vector<std::uint64_t> names;
  for (Index index = begin; index < end; ++index) {
    const bool is_found_by_name = roles[index].need == Need::when_named ||
                                  declarations[index].kind == Declaration::Kind::enumerator;
    if (!is_reached[index] && is_found_by_name)
      names.push_back(declarations.tokens().hash(declarations[index].name));
  }
  sort_and_merge(names);
  return names;
}

std::vector<std::uint64_t> enumerator_values(const Declarations& declarations,
                                             const std::vector<Role>& roles,
                                             const std::vector<bool>& is_reached) {
  std::vector<std::uint64_t> values;
  for (Index index = 0; index < declarations.size(); ++index) {
    const Index enumeration = declarations[index].parent;
    if (!roles[index].value || !is_reached[enumeration]) continue;
    // An unnamed one goes by its first enumerator.
    const Index name = std::min(declarations[enumeration].name, declarations[enumeration + 1].name);
    values.push_back(cache::key_of(declarations.tokens()[name], *roles[index].value).low);
  }
  sort_and_merge(values);
  return values;
}

}  // namespace

DeclarationKey::DeclarationKey(const Declarations& declarations, UnusedCode unused) {
  const std::vector<Role> roles = roles_of(declarations, unused);
  const std::vector<bool> is_reached = reached(declarations, roles);
  digest_ = hash_of_reached(declarations, roles, is_reached, unused);
  list_units(declarations, roles, is_reached);
  outline_.enumerator_values = enumerator_values(declarations, roles, is_reached);
}

void DeclarationKey::list_units(const Declarations& declarations, const std::vector<Role>& roles,
                                const std::vector<bool>& is_reached) {
  using Kind = Declaration::Kind;
  const Tokens& tokens = declarations.tokens();
  TokenHash prefix(declarations);
  Index hashed = 0;
  Index others = 0;  // Declarations that are no units. A unit must not move past one unnoticed.
  for (Index index = 0; index < declarations.size();) {
    const Declaration& each = declarations[index];
    // A block's head is a unit apart from its members.
    const bool is_block = each.kind == Kind::block;
    const Index end = is_block ? each.opener + 1 : each.end;
    const Index first = std::exchange(index, is_block ? index + 1 : each.next);
    if (!each.is_in_project) {
      ++others;
      continue;
    }
    Outline::Unit& unit = outline_.units.emplace_back();
    UnitEnd& unit_end = ends_.emplace_back();
    TokenHash own(declarations);
    own.add_text(std::to_string(others));
    for (Index at = each.parent; at != no_index; at = declarations[at].parent) {
      for (Index token = declarations[at].begin; token < declarations[at].opener; ++token)
        own.add_text(tokens[token]);
      ++unit_end.prefix.open_braces;
    }
    for (Index token = each.begin; token < end; ++token) {
      own.add(token);
      if (tokens.is_name(token)) unit_end.names.push_back(tokens.hash(token));
    }
    unit.tokens = own.digest().low;
    unit.unused_names = unused_names(declarations, roles, is_reached, first, index);
    sort_and_merge(unit_end.names);
    while (hashed < end) prefix.add(hashed++);
    unit_end.prefix.size = tokens.end_offset(end - 1);
    unit_end.prefix.open_braces += is_block ? 1 : 0;
    unit_end.prefix.tokens = prefix.digest();
  }
}

bool DeclarationKey::names_unused_declaration(std::string_view code) const {
  std::unordered_set<std::uint64_t> unused;
  for (const Outline::Unit& unit : outline_.units)
    unused.insert(unit.unused_names.begin(), unit.unused_names.end());
  return std::ranges::any_of(names_in_text(code), [&](std::string_view name) {
    return unused.contains(os::hash(name).low);
  });
}

std::optional<Prefix> DeclarationKey::prefix_to_check(const Outline& earlier) const {
  // A `case 3` anywhere would warn if its enumeration lost that value.
  if (!std::ranges::includes(outline_.enumerator_values, earlier.enumerator_values))
    return std::nullopt;
  const std::vector<Outline::Unit>& before = earlier.units;
  const std::vector<Outline::Unit>& now = outline_.units;
  const std::size_t shorter = std::min(now.size(), before.size());
  std::size_t same_start = 0;
  while (same_start < shorter && now[same_start].tokens == before[same_start].tokens) ++same_start;
  if (same_start == now.size() && same_start == before.size()) return Prefix();
  std::size_t same_end = 0;
  while (same_start + same_end < shorter &&
         now[now.size() - 1 - same_end].tokens == before[before.size() - 1 - same_end].tokens) {
    ++same_end;
  }

  // Unused declarations may use each other, so a change spreads by the names of those.
  std::unordered_set<std::uint64_t> affected;
  const auto add_missing = [&](const auto& units, const auto& others) {
    std::unordered_multiset<std::uint64_t> unmatched;
    for (const Outline::Unit& unit : others) unmatched.insert(unit.tokens);
    for (const Outline::Unit& unit : units) {
      if (!unmatched.extract(unit.tokens))
        affected.insert(unit.unused_names.begin(), unit.unused_names.end());
    }
  };
  add_missing(before, now);
  add_missing(now, before);
  std::size_t count = now.size() - same_end;
  for (std::size_t index = same_start; index < now.size(); ++index) {
    if (std::ranges::none_of(ends_[index].names,
                             [&](auto name) { return affected.contains(name); }))
      continue;
    affected.insert(now[index].unused_names.begin(), now[index].unused_names.end());
    count = std::max(count, index + 1);
  }
  return count == 0 ? Prefix() : ends_[count - 1].prefix;
}

}  // namespace cuweld::launcher
