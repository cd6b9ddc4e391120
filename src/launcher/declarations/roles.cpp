#include "launcher/declarations/roles.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <unordered_set>

#include "launcher/declarations/effects.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// These do nothing for a declaration that is not used.
bool is_passive_attribute(std::string_view name) {
  return os::is_one_of(name, {"aligned",      "always_inline", "cold",
                              "const",        "deprecated",    "device",
                              "fallthrough",  "format",        "grid_constant",
                              "host",         "hot",           "launch_bounds",
                              "leaf",         "likely",        "malloc",
                              "maybe_unused", "nodiscard",     "noinline",
                              "nonnull",      "noreturn",      "nothrow",
                              "packed",       "pure",          "unlikely",
                              "unused",       "visibility",    "warn_unused_result"});
}

// The language, the compiler or nvcc's own code looks these up.
bool is_used_implicitly(std::string_view name) {
  return os::starts_with_one_of(name, {"_", "await_", "fatbin", "get_return_object", "hostRef"}) ||
         os::is_one_of(name, {"begin", "end", "final_suspend", "get", "initial_suspend", "main",
                              "promise_type", "return_value", "return_void", "tuple_element",
                              "tuple_size", "unhandled_exception", "yield_value"});
}

bool is_about_diagnostics(std::string_view pragma) {
  return os::starts_with_one_of(
      pragma, {"#pragma GCC diagnostic", "#pragma GCC system_header", "#pragma clang diagnostic",
               "#pragma diag_", "#pragma nv_diag", "#pragma once", "#pragma warning"});
}

bool is_literal_unrolling(std::string_view pragma) {
  return pragma.starts_with("#pragma unroll") &&
         pragma.find_first_not_of(" ()0123456789", 14) == std::string_view::npos;
}

// Others, such as `GCC optimize`, `implementation` and `weak`, change what is emitted.
bool is_known_pragma(std::string_view pragma) {
  return is_about_diagnostics(pragma) ||
         os::starts_with_one_of(
             pragma, {"#pragma GCC ivdep", "#pragma GCC unroll", "#pragma GCC visibility",
                      "#pragma endregion", "#pragma nounroll", "#pragma hd_warning_disable",
                      "#pragma nv_exec_check", "#pragma omp", "#pragma pack", "#pragma region",
                      "#pragma unroll"});
}

bool opens_lambda(const Tokens& tokens, Index at) {
  return tokens[at] == "[" && tokens[at + 1] != "[" && !tokens.is_name(at - 1) &&
         !os::is_one_of(tokens[at - 1], {"]", "operator"}) &&
         os::starts_with_one_of(tokens[tokens.skip(at)],
                                {"(", "{", "<", "->", "[", "__", "const", "mutable", "noexcept"});
}

// The number of labels of the `switch` at `at`, or 0 if it has a default.
std::size_t labels_without_default(const Tokens& tokens, Index at) {
  const Index body = tokens.skip(at + 1);
  if (tokens[body] != "{") return SIZE_MAX;
  std::size_t labels = 0;
  bool has_range = false;
  for (at = body + 1; at < tokens.skip(body); ++at) {
    if (tokens[at] == "switch") at = tokens.skip(tokens.skip(at + 1)) - 1;
    if (tokens[at] == "default") return 0;
    if (tokens[at] == "case") ++labels;
    has_range |= tokens[at] == "...";
  }
  return has_range ? SIZE_MAX : labels;
}

class RoleFinder {
 public:
  using Kind = Declaration::Kind;

  RoleFinder(const Declarations& declarations, UnusedCode unused)
      : declarations_(declarations),
        tokens_(declarations.tokens()),
        effects_(declarations),
        unused_(unused),
        roles_(declarations.size()) {
    scan_tokens();
    for (Index index = 0; index < declarations.size(); ++index) scan_declaration(index);
    for (Index index = 0; index < declarations.size(); ++index) {
      const Declaration& each = declarations[index];
      if (each.is_in_project && !declarations.is_in_main_file(each.begin) &&
          !declarations.is_in_main_file(each.end - 1)) {
        assign_role(index);
      }
    }
  }

  std::vector<Role> take() { return std::move(roles_); }

 private:
  void scan_tokens() {
    for (Index at = 0; at < tokens_.size(); ++at) {
      const std::string_view token = tokens_[at];
      if (token.size() < 6) continue;
      if (tokens_.kind(at) == TokenKind::directive) {
        unused_.counts_enumerators |= os::contains(token, "switch-enum");
        if (!is_known_pragma(token) && declarations_.is_in_project(at))
          throw UnreadableSource(fmt::format("`{}`", token.substr(0, 40)));
      } else if (token == "switch" && declarations_.is_in_project(at)) {
        most_labels_ = std::max(most_labels_, labels_without_default(tokens_, at));
      } else if (token == "__PRETTY_FUNCTION__" ||
                 (tokens_[at + 1] == "(" &&
                  os::is_one_of(token, {"__builtin_FUNCTION", "function_name"}))) {
        // A template argument is printed as the name of its enumerator. Neither the toolkit's
        // headers nor the C++ library's depend on that.
        const Region& region = tokens_.region_of(at);
        unused_.counts_enumerators |= declarations_.is_in_project(at) ||
                                      (region.is_system_file && !is_standard_header(region.file));
      }
    }
  }

  static bool is_standard_header(std::string_view file) {
    return os::contains(file, "/include/c++/") || os::contains(file, "/include/cccl/");
  }

  void note_name(const Declaration& each) {
    const Symbol name = tokens_.symbol(each.name);
    const bool is_type =
        each.kind == Kind::record || each.kind == Kind::enumeration || each.kind == Kind::alias;
    if (is_type) type_names_.insert(name);
    // typedef struct { } name;
    if (is_type && tokens_[each.head] == "typedef" && tokens_.is_name(each.end - 2))
      type_names_.insert(tokens_.symbol(each.end - 2));
    if (each.kind == Kind::variable || each.kind == Kind::enumerator) value_names_.insert(name);
    if ((each.kind == Kind::variable || each.kind == Kind::function) && is_declared_extern(each))
      extern_names_.insert(name);
  }

  void scan_declaration(Index index) {
    const Declaration& each = declarations_[index];
    note_name(each);
    const bool is_in_block = each.parent != no_index && !declarations_.is_member(each);
    paths_.push_back(each.parent == no_index ? 0 : paths_[each.parent]);
    if (each.kind == Kind::block && tokens_[each.begin] != "extern") {
      const auto [path, is_new] =
          namespaces_.try_emplace({paths_.back(), head_of(each)}, index + 1);
      paths_.back() = path->second;
    }
    if (each.kind == Kind::record && (each.parent == no_index || is_in_block))
      first_records_.try_emplace({paths_.back(), tokens_.symbol(each.name)}, each.name);

    if (each.kind == Kind::other && tokens_[each.begin] == "template" && each.head == each.begin) {
      for (Index at = each.begin; at < each.end; ++at) {
        if (tokens_.is_name(at) && tokens_[at + 1] == "<") instantiated_.insert(tokens_.symbol(at));
      }
    }
    if (each.is_in_project && declarations_.has_attribute(index, {"alias", "ifunc", "weakref"}))
      throw UnreadableSource("an attribute that names a symbol in a string");
  }

  std::string head_of(const Declaration& block) const {
    std::string head;
    for (Index at = block.begin; at < block.opener; ++at) head += tokens_[at];
    return head;
  }

  // `struct X` declares X, unless it finds one. Index `at` has the class key.
  bool declares_type(Index at, Index user) const {
    if (!tokens_.is_name(at + 1) || os::is_one_of(tokens_[at + 2], {"{", ":", ";", "final"}))
      return true;
    if (tokens_[at] == "enum" || tokens_[at + 2] == "::") return false;
    return std::ranges::none_of(std::array{Index{0}, paths_[user]}, [&](Index path) {
      const auto first = first_records_.find({path, tokens_.symbol(at + 1)});
      return first != first_records_.end() && first->second < at;
    });
  }

  // With -rdc, cicc emits the static variables of an inline function that nothing calls.
  static bool is_emitted_or_renamed(const Declaration& each, std::string_view token) {
    if (each.kind != Kind::body) return os::is_one_of(token, {"asm", "__asm", "__asm__"});
    return token == "extern" || (token == "static" && !each.is_template);
  }

  // Whether its own tokens have something that is numbered, emitted or applied to other code.
  bool acts_unnamed(Index index) const {
    const Declaration& each = declarations_[index];
    const bool is_type = each.kind == Kind::record || each.kind == Kind::enumeration;
    bool acts = each.kind != Kind::body && tokens_.kind(each.begin - 1) == TokenKind::directive &&
                !is_about_diagnostics(tokens_[each.begin - 1]);
    declarations_.for_each_own_token(index, [&](Index at) {
      const TokenKind kind = tokens_.kind(at);
      const bool is_own_key = is_type && at < each.name;
      acts |= opens_lambda(tokens_, at) ||
              (kind == TokenKind::directive && !is_literal_unrolling(tokens_[at])) ||
              (kind == TokenKind::class_key && at >= each.head && !is_own_key &&
               declares_type(at, index)) ||
              is_emitted_or_renamed(each, tokens_[at]);
    });
    return acts || std::ranges::any_of(declarations_.attributes_of(index), [&](const auto& found) {
             return !is_passive_attribute(found.name) &&
                    !(each.is_template && os::is_one_of(found.name, {"global", "shared"}));
           });
  }

  // An explicit instantiation of a class emits all its members, as an attribute of the class may.
  bool is_emitted_with_class(Index index) const {
    for (Index outer = index; outer != no_index; outer = declarations_[outer].parent) {
      const Declaration& each = declarations_[outer];
      if (outer != index &&
          (instantiated_.contains(tokens_.symbol(each.name)) || acting_.contains(outer)))
        return true;
      // It may be a member that is defined outside its class.
      if (each.name == no_index || tokens_[each.name - 1] != "::") continue;
      for (Index at = each.head; at < each.name; ++at) {
        if (instantiated_.contains(tokens_.symbol(at))) return true;
      }
    }
    return false;
  }

  bool is_declared_extern(const Declaration& each) const {
    for (Index at = each.parent; at != no_index; at = declarations_[at].parent) {
      if (tokens_[declarations_[at].begin] == "extern") return true;
    }
    return declarations_.has_specifier(each, "extern") ||
           extern_names_.contains(tokens_.symbol(each.name));
  }

  bool is_in_unnamed_namespace(const Declaration& each) const {
    for (Index at = each.parent; at != no_index; at = declarations_[at].parent) {
      const Declaration& outer = declarations_[at];
      if (outer.kind == Kind::block && tokens_[outer.opener - 1] == "namespace") return true;
    }
    return false;
  }

  // `T x(y);` defines a variable, unless y is a type.
  bool is_surely_function(const Declaration& each) const {
    if (declarations_.is_member(each) || tokens_[each.name - 1] == "void" ||
        tokens_[each.opener + 1] == ")") {
      return true;
    }
    Index at = each.opener + 1;
    while (tokens_[at] == "::" || (tokens_.is_name(at) && tokens_[at + 1] == "::")) ++at;
    const TokenKind kind = tokens_.kind(at);
    if (kind == TokenKind::class_key || tokens_[at] == "const") return true;
    const Symbol symbol = tokens_.symbol(at);
    const bool is_type = kind == TokenKind::type_keyword ||
                         (type_names_.contains(symbol) && !value_names_.contains(symbol));
    const Index next = tokens_[at + 1] == "<" ? skip_angles(tokens_, at + 1) : at + 1;
    // A name by itself could be a function's too, or that of a variable that was not read.
    return is_type && !os::is_one_of(tokens_[next], {"", "(", "{", "::"}) &&
           (kind == TokenKind::type_keyword || !os::is_one_of(tokens_[next], {",", ")"}));
  }

  bool has_effect(Index index, bool is_evaluated) const {
    const bool is_run = is_evaluated && !declarations_[index].is_template;
    return effects_.of_tokens(index) >= (is_run ? Effect::instantiates : Effect::emits);
  }

  // The members of a class template are declared anew for each instance, which may fail.
  Need need_of_named(const Declaration& each) const {
    if (declarations_.is_member(each) && declarations_[each.parent].is_template)
      return Need::with_parent;
    if (tokens_.is_name(each.name) && !is_used_implicitly(tokens_[each.name]))
      return Need::when_named;
    return declarations_.is_member(each) ? Need::with_parent : Need::always;
  }

  bool is_emitted_unused(const Declaration& function) const {
    const auto has = [&](std::string_view word) {
      return declarations_.has_specifier(function, word);
    };
    if (function.is_template || declarations_.is_member(function) || has("inline") ||
        has("__inline") || has("__inline__") || has("constexpr") || has("consteval")) {
      return false;
    }
    const bool is_internal =
        has("static") || (is_in_unnamed_namespace(function) && !is_declared_extern(function));
    return !is_internal || !unused_.is_removed;
  }

  void assign_function_role(Index index) {
    const Declaration& each = declarations_[index];
    const bool has_body = each.next > index + 1;
    // Its definition may be `= default`.
    const bool is_defined = has_body || tokens_[each.end - 2] == "default";
    if (is_defined ? is_emitted_unused(each) : !each.is_template && !is_surely_function(each))
      return;
    const bool is_special = !tokens_.is_name(each.name) || is_used_implicitly(tokens_[each.name]) ||
                            declarations_.has_specifier(each, "virtual") ||
                            (declarations_.is_member(each) &&
                             tokens_[each.name] == tokens_[declarations_[each.parent].name]);
    if (is_special && !declarations_.is_member(each)) return;

    const bool has_default = tokens_.has(each.opener, tokens_.skip(each.opener), "=");
    Role& role =
        roles_[index] = {is_special ? Need::with_parent : need_of_named(each), !is_special};
    if (has_effect(index, has_default) && !effects_.only_names_types(index))
      role.need = Need::always;
    if (!has_body || acts_unnamed(index + 1)) return;
    // The parameters bring their types into the body, and a constructor or destructor the members'.
    const bool is_kept = has_effect(index, true) || has_effect(index + 1, true) ||
                         (is_special && !each.is_template &&
                          effects_.of_declared(each.parent) >= Effect::instantiates);
    roles_[index + 1] = {is_kept      ? Need::always
                         : is_special ? Need::with_parent
                                      : Need::when_named,
                         !is_special};
  }

  Need need_of_variable(Index index) const {
    const Declaration& each = declarations_[index];
    const auto has = [&](std::string_view word) { return declarations_.has_specifier(each, word); };
    const bool is_member = declarations_.is_member(each);
    if (has_effect(index, each.opener != no_index) ||
        declarations_.has_attribute(index, {"device"}))
      return Need::always;
    if (is_member && (!has("static") || declarations_[each.parent].is_template))
      return Need::with_parent;
    if (each.is_template) return need_of_named(each);
    const bool is_declaration =
        each.opener == no_index && !has("inline") && (is_member || has("extern"));
    const bool is_literal = tokens_.kind(each.end - 2) == TokenKind::number &&
                            each.opener == each.end - 3 && has("const") && !has("*") &&
                            !has("volatile") && effects_.of_tokens(index) == Effect::none;
    const bool is_constant = (has("constexpr") || is_literal) &&
                             !extern_names_.contains(tokens_.symbol(each.name)) && !has("&") &&
                             tokens_[each.name - 1] != "::";
    const bool is_inline = (is_member || has("inline")) && !is_in_unnamed_namespace(each) &&
                           (is_member || !has("static"));
    return is_declaration || (is_constant && (is_inline || unused_.is_removed))
               ? need_of_named(each)
               : Need::always;
  }

  Need need_of_type(Index index) const {
    const Declaration& each = declarations_[index];
    const bool declares_more = each.opener != no_index && tokens_.skip(each.opener) != each.end - 1;
    if (each.name == no_index || declares_more || has_effect(index, false)) return Need::always;
    return need_of_named(each);
  }

  Need need_of_block(Index index) const {
    const Declaration& each = declarations_[index];
    if (tokens_[each.begin] == "extern") return Need::for_members;
    if (each.name == no_index || tokens_[each.begin] == "inline") return Need::always;
    if (paths_[index] != index + 1) return Need::for_members;
    return each.name + 1 == each.opener ? Need::when_named : Need::always;
  }

  void assign_enumerator_roles(Index index) {
    const Index last = declarations_[index].next;
    separate_enumerators(declarations_, index, roles_);
    std::set<std::optional<std::int64_t>> values;
    for (Index member = index + 1; member < last; ++member) values.insert(roles_[member].value);
    // A switch that names all its values would warn about a new one.
    const bool is_whole = unused_.counts_enumerators || values.size() <= most_labels_ ||
                          declarations_[index].is_template;
    for (Index member = index + 1; member < last; ++member) {
      if (!roles_[member].value && (has_effect(member, true) || acts_unnamed(member))) {
        roles_[member] = {};
      } else if (is_whole || !roles_[member].value) {
        roles_[member].need = Need::with_parent;
      }
    }
  }

  void assign_role(Index index) {
    const Declaration& each = declarations_[index];
    if (each.kind == Kind::body || each.kind == Kind::enumerator) return;
    if (acts_unnamed(index)) {
      if (each.kind == Kind::record) acting_.insert(index);
      return;
    }
    if (is_emitted_with_class(index)) return;
    Need& need = roles_[index].need;
    if (each.kind == Kind::function) assign_function_role(index);
    if (each.kind == Kind::block) need = need_of_block(index);
    if (each.kind == Kind::variable) need = need_of_variable(index);
    if (each.kind == Kind::record || each.kind == Kind::enumeration) need = need_of_type(index);
    if (each.kind == Kind::enumeration) assign_enumerator_roles(index);
    // A using-declaration of a base's name may inherit its constructors.
    const bool is_alias = tokens_[each.head] != "using" || each.opener != no_index;
    if (each.kind == Kind::alias && is_alias &&
        (!has_effect(index, false) || effects_.only_names_types(index)))
      need = need_of_named(each);
    const bool is_label = tokens_[each.end - 1] == ":" || tokens_[each.begin] == ";";
    if (each.kind == Kind::other && is_label && declarations_.is_member(each))
      need = Need::with_parent;
  }

  const Declarations& declarations_;
  const Tokens& tokens_;
  Effects effects_;
  UnusedCode unused_;
  std::vector<Role> roles_;
  std::size_t most_labels_ = 0;  // In a switch with no default.
  std::unordered_set<Symbol> type_names_;
  std::unordered_set<Symbol> value_names_;
  std::unordered_set<Symbol> extern_names_;  // A later definition of one has external linkage.
  std::unordered_set<Symbol> instantiated_;  // The templates of explicit instantiations.
  std::unordered_set<Index> acting_;         // The classes for which acts_unnamed() holds.

  // A path stands for a namespace. It is one more than the index of the block that first opens it.
  std::vector<Index> paths_;  // By declaration.
  std::map<std::pair<Index, std::string>, Index> namespaces_;
  std::map<std::pair<Index, Symbol>, Index> first_records_;  // Where each class is first named.
};

}  // namespace

std::vector<Role> roles_of(const Declarations& declarations, UnusedCode unused) {
  return RoleFinder(declarations, unused).take();
}

}  // namespace cuweld::launcher
