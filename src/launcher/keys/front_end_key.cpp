#include "launcher/keys/front_end_key.h"

#include <fmt/core.h>

#include <unordered_map>

#include "launcher/declarations/reach.h"
#include "launcher/declarations/token_hash.h"
#include "launcher/keys/line_markers.h"
#include "launcher/keys/module_id.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// Either the C shows it, or it cannot change device code.
bool is_accounted_for(const Tokens& tokens, const Attribute& attribute) {
  if (attribute.name == "launch_bounds") {
    int commas = 0;
    for (Index at = attribute.arguments; at < attribute.end; at = tokens.skip(at)) {
      const Index after = tokens[at] == "<" ? skip_angles(tokens, at) : no_index;
      if (after < attribute.end && os::is_one_of(tokens[after], {"::", "("}) &&
          !tokens.has(at, after, "?"))
        at = after;
      commas += tokens[at] == "," ? 1 : 0;
    }
    return commas < 2;
  }
  return os::is_one_of(attribute.name, {"abi_tag",
                                        "aligned",
                                        "always_inline",
                                        "constant",
                                        "deprecated",
                                        "device",
                                        "fallthrough",
                                        "format",
                                        "global",
                                        "host",
                                        "managed",
                                        "maybe_unused",
                                        "no_unique_address",
                                        "nodiscard",
                                        "noinline",
                                        "nothrow",
                                        "packed",
                                        "shared",
                                        "unused",
                                        "visibility",
                                        "warn_unused_result"});
}

bool is_accounted_for(std::string_view pragma) {
  return os::starts_with_one_of(
      pragma, {"#pragma GCC diagnostic", "#pragma GCC system_header", "#pragma GCC visibility",
               "#pragma clang diagnostic", "#pragma diag_", "#pragma endregion",
               "#pragma hd_warning_disable", "#pragma message", "#pragma nv_diag",
               "#pragma nv_exec_check", "#pragma omp", "#pragma once", "#pragma pack",
               "#pragma region", "#pragma unroll", "#pragma warning"});
}

// Empty if the declaration's own tokens have no such attribute or pragma. Otherwise, whether one
// has a name among its arguments, or may be in a discarded branch.
std::optional<bool> has_computed_annotation(const Declarations& source, Index index) {
  const Tokens& tokens = source.tokens();
  std::optional<bool> is_computed;
  for (const Attribute& attribute : source.attributes_of(index)) {
    if (is_accounted_for(tokens, attribute)) continue;
    is_computed = is_computed.value_or(false);
    if (os::is_one_of(attribute.name, {"access", "mode"})) continue;  // Their names are keywords.
    for (Index at = attribute.arguments; at < attribute.end; ++at)
      *is_computed |= tokens.is_name(at) || tokens[at] == "this";
  }
  source.for_each_own_token(index, [&](Index at) {
    const bool chooses_a_branch = is_computed && source[index].is_in_project &&
                                  tokens[at] == "if" && tokens[at + 1] == "constexpr";
    if (chooses_a_branch ||
        (tokens.kind(at) == TokenKind::directive && !is_accounted_for(tokens[at])))
      is_computed = true;
  });
  return is_computed;
}

// All the source from which a constant of device code could be computed.
cache::Key hash_of_possible_constants(const Declarations& source) {
  const std::vector<bool> is_host = host_only_functions(source);
  TokenHash hash(source);
  for (Index index = 0; index < source.size(); ++index) {
    if (!is_host[index]) source.for_each_own_token(index, [&](Index token) { hash.add(token); });
  }
  return hash.digest();
}

// Such as std::move for one of the host's types, which the front end emits though nothing calls it.
// Without it, the back end numbers no string and counts no call differently.
bool is_inline_leaf(const Tokens& tokens, const Declaration& function) {
  const Index body = tokens.skip(function.opener);
  for (Index at = function.begin; at < function.end; ++at) {
    if (os::contains(tokens[at], "used") ||
        (at >= body && (tokens.kind(at) == TokenKind::string || tokens[at] == "static" ||
                        (tokens.is_name(at) && tokens[at + 1] == "(")))) {
      return false;
    }
  }
  return tokens.has(function.begin, function.name, "static") &&
         tokens.has(function.begin, function.name, "__inline__");
}

bool declares_only_a_type(const Tokens& tokens, const Declaration& type) {
  Index at = type.opener == no_index ? type.name + 1 : tokens.skip(type.opener);
  while (opens_attribute(tokens, at)) at = skip_attribute(tokens, at);
  return at + 1 == type.end;
}

std::vector<Role> roles_in_device_c(const Declarations& code) {
  using Kind = Declaration::Kind;
  std::vector<Role> roles(code.size());
  for (Index index = 0; index < code.size(); ++index) {
    const Declaration& each = code[index];
    if (each.kind == Kind::enumerator) continue;
    if (each.kind == Kind::enumeration) separate_enumerators(code, index, roles);
    const bool is_type = each.kind == Kind::record || each.kind == Kind::enumeration;
    const bool is_passive = each.kind == Kind::alias ||
                            (is_type && declares_only_a_type(code.tokens(), each)) ||
                            (each.kind == Kind::function && is_inline_leaf(code.tokens(), each));
    if (each.parent != no_index) {
      roles[index].need = Need::with_parent;
    } else if (each.name != no_index && is_passive) {
      roles[index].need = Need::when_named;
    }
  }
  return roles;
}

cache::Key hash_of_device_c(const Declarations& code, const BaseDirs* line_info) {
  const Tokens& tokens = code.tokens();
  const std::vector<Role> roles = roles_in_device_c(code);
  const std::vector<bool> is_reached = reached(code, roles);
  std::vector<bool> is_kept(tokens.size());
  std::vector<bool> has_lines(tokens.size());
  TokenHash hash(code);
  for (Index index = 0; index < code.size(); ++index) {
    if (!is_reached[index]) continue;
    hash.add_text(summary_of_values(code, index, roles));
    const Declaration& each = code[index];
    const bool is_code = each.kind == Declaration::Kind::other ||
                         each.kind == Declaration::Kind::body ||
                         (each.kind == Declaration::Kind::function && each.next > index + 1);
    code.for_each_own_token(index, [&](Index token) {
      is_kept[token] = !roles[index].value;
      has_lines[token] = is_code && tokens.kind(token) != TokenKind::directive;
    });
  }
  std::unordered_map<std::string_view, std::size_t> locals;
  std::pair<std::string_view, Index> place;
  for (Index token = 0; token < tokens.size(); ++token) {
    if (!is_kept[token]) continue;
    if (line_info && has_lines[token]) {
      const std::pair here(tokens.region_of(token).file, tokens.line_of(token));
      if (here.first != place.first) hash.add_text(line_info->portable_path(unescaped(here.first)));
      if (std::exchange(place, here) != here) hash.add_text(fmt::format("#{}", here.second));
    }
    const std::string_view spelling = tokens[token];
    if (const std::string_view location = location_in_name(spelling); location.empty()) {
      hash.add_text(spelling);
    } else {
      hash.add_text(fmt::format("@{} {}", locals.try_emplace(spelling, locals.size()).first->second,
                                std::string_view(location.end(), spelling.end())));
    }
  }
  return hash.digest();
}

}  // namespace

std::vector<Annotated> annotated_declarations(const Declarations& source) {
  const Tokens& tokens = source.tokens();
  std::vector<Annotated> annotated;
  TokenHash of_libraries(source);
  for (Index index = 0; index < source.size(); ++index) {
    const std::optional<bool> has_names = has_computed_annotation(source, index);
    if (!has_names) continue;
    const Declaration& each = source[index];
    // Only in a template can a library's arguments depend on the project.
    const bool is_computed = *has_names && (each.is_in_project || each.is_template);
    TokenHash own(source);
    TokenHash& hash = each.is_in_project || is_computed ? own : of_libraries;
    for (Index at = each.parent; at != no_index; at = source[at].parent) {
      for (Index token = source[at].begin; token < source[at].opener; ++token) hash.add(token);
    }
    source.for_each_own_token(index, [&](Index token) { hash.add(token); });
    if (&hash != &own) continue;
    const bool shows_name =
        tokens.is_name(each.name) &&
        (each.kind == Declaration::Kind::function || each.kind == Declaration::Kind::body ||
         each.kind == Declaration::Kind::record);
    annotated.push_back(
        {shows_name ? std::string(tokens[each.name]) : "", own.digest(), is_computed});
  }
  annotated.push_back({.tokens = of_libraries.digest()});
  annotated.insert(annotated.begin(), {"__builtin_nan", hash_of_possible_constants(source)});
  return annotated;
}

std::optional<cache::Key> front_end_key(std::string device_c,
                                        const std::vector<Annotated>& annotated,
                                        const std::string& module_id, const BaseDirs* line_info) {
  constexpr std::size_t most_searches = 256;  // Each reads all the C.
  std::vector<cache::Key> parts;
  std::unordered_map<std::string_view, bool> is_emitted;
  for (const Annotated& each : annotated) {
    const auto [entry, is_new] = is_emitted.try_emplace(each.name);
    // A mangled name has its own spelling of letters beyond ASCII.
    if (is_new) {
      entry->second = is_emitted.size() > most_searches ||
                      !std::ranges::all_of(each.name, os::is_name_character) ||
                      os::find(device_c, each.name) != std::string::npos;
    }
    if (!entry->second) continue;
    if (each.is_computed) return std::nullopt;
    parts.push_back(each.tokens);
  }
  std::string blank_id = without_varying_parts(module_id);
  std::ranges::replace(blank_id, '\1', '$');
  device_c = with_module_id(std::move(device_c), module_id, blank_id);
  // This macro holds a function's storage class, and has the shape of an attribute.
  device_c = os::replace_all(std::move(device_c), "___device__(", "__attribute(");
  return cache::key_of(hash_of_device_c(Declarations(device_c, ""), line_info), parts, blank_id);
}

std::string_view location_in_name(std::string_view text) {
  constexpr std::string_view local = "cuda_local_var_";
  if (!text.starts_with("__")) return {};
  if (text.starts_with("__T")) return text.substr(3, text.find_first_not_of("0123456789", 3) - 3);
  text.remove_prefix(text.substr(2).starts_with(local) ? 2 + local.size() : 2);
  const std::string_view numbers = text.substr(0, text.find_first_not_of("0123456789_"));
  return std::ranges::count(numbers, '_') >= 2 && numbers[0] != '_' ? numbers : "";
}

bool has_located_name(std::string_view ptx) {
  for (std::size_t at = 0; (at = os::find(ptx, "__", at)) != std::string_view::npos; ++at) {
    const bool starts_name = at == 0 || !os::is_name_character(ptx[at - 1]);
    if ((starts_name || ptx.substr(at).starts_with("__cuda")) &&
        !location_in_name(ptx.substr(at)).empty()) {
      return true;
    }
  }
  return false;
}

}  // namespace cuweld::launcher
