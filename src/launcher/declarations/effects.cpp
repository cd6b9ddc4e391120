#include "launcher/declarations/effects.h"

#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr std::uint32_t class_scope = 1U << 31;

std::uint64_t scoped(Symbol symbol, std::uint32_t scope) {
  return std::uint64_t{scope} << 32 | symbol;
}

// Such a literal calls an operator, which may be a template.
bool has_literal_suffix(std::string_view literal, TokenKind kind) {
  if (kind == TokenKind::string) return !literal.ends_with('"') && !literal.ends_with('\'');
  return literal.find_first_of("_shiy") != std::string_view::npos;
}

bool has_bases(const Tokens& tokens, const Declaration& record) {
  return record.opener != no_index && tokens.has(record.head, record.opener, ":");
}

// A kernel, a device variable, or a part of a template that acts once it is instantiated.
bool emits_when_mentioned(const Declarations& declarations, Index index, bool is_static_variable) {
  const Declaration& each = declarations[index];
  const Tokens& tokens = declarations.tokens();
  if (declarations.has_attribute(index, {"global", "used", "constructor", "destructor"}))
    return true;
  if (is_static_variable) {
    const auto has = [&](std::string_view word) { return declarations.has_specifier(each, word); };
    const bool is_constant = has("constexpr") || (declarations.is_member(each) && has("const") &&
                                                  !has("inline") && each.opener != no_index);
    return (each.is_template && !is_constant) ||
           declarations.has_attribute(index, {"device", "constant", "managed", "shared"});
  }
  // An unknown shape may be a static member, or the definition of a friend.
  const bool only_declares_friend =
      tokens[each.head] == "friend" && tokens[each.end - 1] == ";" && tokens[each.end - 2] != "}";
  return each.is_template && each.kind == Declaration::Kind::other && !only_declares_friend &&
         !os::is_one_of(tokens[each.head], {"static_assert", "using"});
}

}  // namespace

Effects::Effects(const Declarations& declarations)
    : declarations_(declarations),
      tokens_(declarations.tokens()),
      uses_(declarations.size()),
      kinds_(tokens_.symbol_count()),
      anywhere_(tokens_.symbol_count()),
      in_namespaces_(tokens_.symbol_count()),
      in_project_(tokens_.symbol_count()) {
  for (Index at = 0; at < tokens_.size() && !has_using_directive_; ++at) {
    has_using_directive_ = tokens_.kind(at) == TokenKind::other_keyword && tokens_[at] == "using" &&
                           tokens_[at + 1] == "namespace" && declarations.is_in_project(at);
  }
  for (Index index = 0; index < declarations.size(); ++index) {
    const Declaration& each = declarations[index];
    scopes_.push_back(scope_of(index));
    note_kind(each);
    if (each.kind != Declaration::Kind::function || !each.is_template ||
        tokens_[each.name] != "operator" || declarations.is_member(each)) {
      continue;
    }
    has_operator_template_ |= each.is_in_project;
    library_operator_templates_.insert(scopes_.back());
  }
  for (Index index = 0; index < declarations.size(); ++index) declare(index, of_kind(index));

  // A name may be used before its last declaration, so effects spread over several passes.
  constexpr int most_passes = 16;
  for (int pass = 0; pass < most_passes; ++pass) {
    bool has_grown = false;
    for (Index index = 0; index < declarations.size(); ++index)
      has_grown |= declare(index, of_use(index));
    if (!has_grown) return;
  }
  throw UnreadableSource("a long chain of names that are used before their declarations");
}

void Effects::note_kind(const Declaration& declaration) {
  using Kind = Declaration::Kind;
  Kinds& kinds = kinds_[tokens_.symbol(declaration.name)];
  const Kind kind = declaration.kind;
  const bool has_parameters = declaration.is_template && declaration.head > declaration.begin;
  kinds.is_declared = true;
  kinds.is_project_type |= declaration.is_in_project &&
                           (kind == Kind::record || kind == Kind::enumeration ||
                            kind == Kind::alias || (kind == Kind::variable && has_parameters));
  kinds.is_class_template |= has_parameters && kind == Kind::record;
  kinds.is_other_template |= has_parameters && kind != Kind::record;
  // A library's defaults, such as an allocator, mostly just name further types.
  for (Index at = declaration.begin + 2; has_parameters && at < declaration.head; ++at) {
    kinds.computes_arguments |= declaration.is_in_project
                                    ? os::is_one_of(tokens_[at], {"=", "<", "::"})
                                    : tokens_[at].starts_with('>') && tokens_[at + 1] == "::";
  }
  kinds.is_function_template |= has_parameters && kind == Kind::function;
}

Effects::Scope Effects::scope_of(Index index) const {
  const Index parent = declarations_[index].parent;
  if (parent == no_index) return 0;
  const Declaration& outer = declarations_[parent];
  // The members of an unnamed class may be those of the scope around it.
  if (outer.kind == Declaration::Kind::record && outer.name != no_index)
    return class_scope | parent;
  const bool is_outermost = scopes_[parent] == 0 && tokens_[outer.begin] == "namespace";
  return is_outermost ? tokens_.symbol(outer.name) : scopes_[parent];
}

Effect Effects::of_name(Index token, Index user) const {
  const Symbol symbol = tokens_.symbol(token);
  if (anywhere_[symbol] == Effect::none) return Effect::none;
  // A member counts towards its class, which the object's name has brought in.
  const std::string_view before = tokens_[token - 1];
  if (before == "." || (before == "->" && tokens_[token - 2] != "this" &&
                        declarations_[user].kind != Declaration::Kind::function)) {
    return Effect::none;
  }
  const auto in = [&](Scope scope) {
    const auto found = in_scope_.find(scoped(symbol, scope));
    return found == in_scope_.end() ? Effect::none : found->second;
  };
  Effect effect = before == "::" || has_using_directive_ ? in_namespaces_[symbol] : in(0);
  if (tokens_[token + 1] == "(") effect = std::max(effect, in_project_[symbol]);
  for (Index at = user; at != no_index && scopes_[at] != 0; at = declarations_[at].parent)
    effect = std::max(effect, in(scopes_[at]));
  return effect;
}

// Such as `Traits<int>` or `std::hash<Key>`, where no argument depends on a template's parameter.
// Code that follows could still specialise it, or declare what it looks for.
bool Effects::is_instance_for_project(Index token, Index user) const {
  const Kinds& kinds = kinds_[tokens_.symbol(token)];
  if (!kinds.is_class_template && !kinds.is_other_template) return false;
  const bool is_call = tokens_[token + 1] == "(" && kinds.is_function_template;
  if (!is_call && tokens_[token + 1] != "<") return false;
  const Index end = is_call ? tokens_.skip(token + 1) : skip_angles(tokens_, token + 1);
  bool is_for_project = kinds.is_project_type;
  for (Index at = token + 2; end != no_index && at < end; ++at) {
    if (!tokens_.is_name(at) || os::is_one_of(tokens_[at - 1], {"::", ".", "->"})) {
      is_for_project |= kinds_[tokens_.symbol(at)].is_project_type;
      continue;
    }
    for (Index outer = user; outer != no_index; outer = declarations_[outer].parent) {
      if (tokens_.has(declarations_[outer].begin, declarations_[outer].head, tokens_[at]))
        return false;
    }
    // In a template, a local name is taken to depend on its parameters.
    if (declarations_[user].is_template && !kinds_[tokens_.symbol(at)].is_declared) return false;
    is_for_project |= kinds_[tokens_.symbol(at)].is_project_type;
  }
  return is_for_project;
}

// Whether a name makes the compiler look into a template, even where only a type is wanted.
bool Effects::is_more_than_a_type(Index token, Index user, bool is_in_attribute) const {
  if (!tokens_.is_name(token) || of_token(token, user) < Effect::instantiates) return false;
  const Kinds& kinds = kinds_[tokens_.symbol(token)];
  if (is_in_attribute || tokens_[token + 1] == "::" || kinds.is_other_template ||
      kinds.computes_arguments)
    return true;
  return !kinds.is_class_template && !kinds.is_project_type &&
         of_name(token, user) == Effect::emits;
}

bool Effects::only_names_types(Index index) const {
  const Declaration& each = declarations_[index];
  bool does_more = false;
  Index attribute_end = 0;
  declarations_.for_each_own_token(index, [&](Index at) {
    if (at >= attribute_end && opens_attribute(tokens_, at))
      attribute_end = skip_attribute(tokens_, at);
    const std::string_view next = tokens_[at + 1];
    const bool has_operand =
        at != each.name && at >= attribute_end && os::is_one_of(next, {"(", "{", "["});
    const bool has_default =
        tokens_[at] == "=" && (each.kind != Declaration::Kind::alias || at != each.opener);
    const bool names_a_member = tokens_[at].starts_with('>') && next == "::";
    does_more |= has_operand || has_default || names_a_member ||
                 is_more_than_a_type(at, index, at < attribute_end);
  });
  return !does_more;
}

Effect Effects::of_token(Index token, Index user) const {
  const std::string_view spelling = tokens_[token];
  const auto instantiates_if = [](bool is) { return is ? Effect::instantiates : Effect::none; };
  switch (const TokenKind kind = tokens_.kind(token)) {
    case TokenKind::name: {
      const Declaration& each = declarations_[user];
      const bool is_using_declaration =
          each.kind == Declaration::Kind::alias && tokens_[token - 1] == "::";
      if (token == each.name && !is_using_declaration) return Effect::none;
      if (each.is_in_project && is_instance_for_project(token, user)) return Effect::emits;
      // A name with no declaration is a local one, unless the reader has missed it.
      const bool is_missed = !kinds_[tokens_.symbol(token)].is_declared &&
                             !spelling.starts_with("__") &&
                             (tokens_[token + 1] == "(" || tokens_[token - 1] == "::");
      return is_missed ? Effect::instantiates : of_name(token, user);
    }
    case TokenKind::number:
    case TokenKind::string:
      return instantiates_if(has_literal_suffix(spelling, kind));
    case TokenKind::punctuation:
      // `: {1, 2})` makes a std::initializer_list.
      return instantiates_if(spelling == "{" && tokens_[token - 1] == ":" &&
                             tokens_[tokens_.skip(token)] == ")");
    case TokenKind::other_keyword:
      if (spelling == "this" && tokens_[token + 1] != "->") {
        const Scope scope = scopes_[user];
        return (scope & class_scope) != 0 ? uses_[scope & ~class_scope] : Effect::instantiates;
      }
      return instantiates_if(
          os::is_one_of(spelling, {"new", "typeid", "dynamic_cast", "try", "using", "co_await",
                                   "co_return", "co_yield"}) &&
          token != declarations_[user].head);
    default:
      return instantiates_if(declarations_[user].kind == Declaration::Kind::body &&
                             os::is_one_of(spelling, {"throw", "thread_local"}));
  }
}

Effect Effects::of_tokens(Index index) const {
  Effect effect = Effect::none;
  Index attribute_end = 0;
  declarations_.for_each_own_token(index, [&](Index token) {
    if (token >= attribute_end && opens_attribute(tokens_, token))
      attribute_end = skip_attribute(tokens_, token);
    const bool is_attribute = token < attribute_end && !kinds_[tokens_.symbol(token)].is_declared;
    if (!is_attribute) effect = std::max(effect, of_token(token, index));
  });
  // Any of its names may be an inherited one.
  for (Index at = declarations_[index].parent; at != no_index; at = declarations_[at].parent) {
    if (declarations_[at].kind == Declaration::Kind::record &&
        has_bases(tokens_, declarations_[at]))
      effect = std::max(effect, uses_[at]);
  }
  return effect;
}

// What a use has from the kind of thing that is declared, whatever that mentions in turn.
Effect Effects::of_kind(Index index) const {
  using Kind = Declaration::Kind;
  const Declaration& each = declarations_[index];
  const auto has = [&](std::string_view word) { return declarations_.has_specifier(each, word); };
  const bool is_member = declarations_.is_member(each);
  const bool is_static = each.kind == Kind::variable && (!is_member || has("static"));
  if (each.kind == Kind::block || each.kind == Kind::body) return Effect::none;
  if (each.kind == Kind::other && each.end - each.begin <= 2) return Effect::none;
  if (each.is_in_project && emits_when_mentioned(declarations_, index, is_static))
    return Effect::emits;
  // The last read of a variable that is still written draws a warning when it goes.
  if (each.is_in_project && is_static && !has("const") && !has("constexpr") && !has("extern"))
    return Effect::instantiates;
  const bool is_type =
      each.kind == Kind::record || each.kind == Kind::enumeration || each.kind == Kind::enumerator;
  if (each.is_template || each.kind == Kind::other || has("virtual") ||
      (is_type &&
       (has_operator_template_ || library_operator_templates_.contains(scopes_[index]))) ||
      (each.kind == Kind::record && has_bases(tokens_, each)) ||
      (each.kind == Kind::variable && !is_static && each.opener != no_index)) {
    return Effect::instantiates;
  }
  const bool is_special =
      each.kind == Kind::function && is_member &&
      os::is_one_of(tokens_[each.name], {"operator", tokens_[declarations_[each.parent].name]});
  return is_special ? Effect::calls_constructors : Effect::none;
}

Effect Effects::of_use(Index index) const {
  using Kind = Declaration::Kind;
  const Declaration& each = declarations_[index];
  const Effect highest = each.is_in_project ? Effect::emits : Effect::instantiates;
  if (each.kind == Kind::block || each.kind == Kind::body || uses_[index] >= highest)
    return uses_[index];
  Effect effect = of_tokens(index);
  if (each.kind == Kind::variable && effect == Effect::calls_constructors)
    effect = Effect::instantiates;
  // Only such a body is needed by the declarations that use the function.
  const bool shows_body = each.kind == Kind::function && each.next > index + 1 &&
                          each.is_in_project &&
                          (tokens_.has(each.head, each.opener, "auto") ||
                           declarations_.has_specifier(each, "constexpr"));
  if (shows_body) effect = std::max(effect, of_tokens(index + 1));
  for (Index member = index + 1; member < each.next; member = declarations_[member].next)
    effect = std::max(effect, uses_[member]);
  return std::min(effect, highest);
}

// Returns whether the effect is worse than was known.
bool Effects::declare(Index index, Effect effect) {
  using Kind = Declaration::Kind;
  if (effect <= uses_[index]) return false;
  uses_[index] = effect;
  const auto raise = [&](Effect& known) { known = std::max(known, effect); };
  const auto declare_name = [&](Index token) {
    const Symbol symbol = tokens_.symbol(token);
    raise(anywhere_[symbol]);
    raise(in_scope_[scoped(symbol, scopes_[index])]);
    if ((scopes_[index] & class_scope) != 0) return;
    raise(in_namespaces_[symbol]);
    if (declarations_[index].is_in_project) raise(in_project_[symbol]);
  };
  const Declaration& each = declarations_[index];
  if (tokens_.is_name(each.name)) declare_name(each.name);
  if (each.kind == Kind::function || each.kind == Kind::enumerator) return true;

  // Further names, as in `struct { } a, b;`, and those of an unknown shape.
  const bool is_type = each.kind == Kind::record || each.kind == Kind::enumeration;
  if (each.name != no_index && !is_type) return true;
  for (Index at = is_type ? each.opener : each.head; at < each.end; at = tokens_.skip(at)) {
    const bool is_last_name = os::is_one_of(tokens_[at + 1], {",", ";", "=", "[", "(", "{", ":"}) ||
                              opens_attribute(tokens_, at + 1);
    if (tokens_.is_name(at) && is_last_name) declare_name(at);
  }
  return true;
}

}  // namespace cuweld::launcher
