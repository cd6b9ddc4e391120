// What a declaration can do to the object even though nothing uses it.
//
// An inline function that is never called is not emitted, but the templates that it uses are still
// instantiated. That can emit a kernel or a static initialiser, and it changes the order of the
// instances that other code shares. So each name gets the worst effect that a use of it can have,
// over all the declarations of that name that the user may see.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "launcher/declarations/reader.h"

namespace cuweld::launcher {

// Each includes those before it.
enum class Effect : std::uint8_t {
  none,
  calls_constructors,  // A class with such a member gets implicit ones, at their first use.
  instantiates,        // If the use is evaluated, and is not in a template.
  emits,  // Even as a mere mention. Or it fixes an instance before later code has had its say.
};

class Effects {
 public:
  explicit Effects(const Declarations& declarations);

  // That of a declaration's own tokens.
  Effect of_tokens(Index index) const;

  // That of a use of what it declares.
  Effect of_declared(Index index) const { return uses_[index]; }

  // Whether those tokens only name types, and so instantiate nothing.
  bool only_names_types(Index index) const;

 private:
  using Scope = std::uint32_t;  // An outermost namespace, a class, or 0 for the global namespace.

  // What the declarations of one name are.
  struct Kinds {
    bool is_declared = false;
    bool is_project_type = false;
    bool is_class_template = false;
    bool is_other_template = false;  // Of an alias, a variable or a function.
    bool is_function_template = false;
    bool computes_arguments = false;  // Its template parameters may instantiate something.
  };

  void note_kind(const Declaration& declaration);
  Scope scope_of(Index index) const;
  Effect of_name(Index token, Index user) const;
  bool is_instance_for_project(Index token, Index user) const;
  bool is_more_than_a_type(Index token, Index user, bool is_in_attribute) const;
  Effect of_token(Index token, Index user) const;
  Effect of_kind(Index index) const;
  Effect of_use(Index index) const;
  bool declare(Index index, Effect effect);

  const Declarations& declarations_;
  const Tokens& tokens_;
  bool has_using_directive_ = false;
  bool has_operator_template_ = false;  // In the project, where it may apply to any type.
  std::unordered_set<Scope> library_operator_templates_;
  std::vector<Scope> scopes_;  // By declaration.
  std::vector<Effect> uses_;   // Likewise.

  // By symbol.
  std::vector<Kinds> kinds_;
  std::vector<Effect> anywhere_;
  std::vector<Effect> in_namespaces_;
  std::vector<Effect> in_project_;  // In its namespaces, which the arguments of a call may open.

  std::unordered_map<std::uint64_t, Effect> in_scope_;
};

}  // namespace cuweld::launcher
