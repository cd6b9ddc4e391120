// The order in which a project's statements may run, in any configuration. A trace shows one path
// through the branches. This is read from the text, with functions and files put in place.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "migrate/rewrite/survey.h"

namespace cuweld::migrate {

struct Visit;
using Visits = std::vector<const Visit*>;

// A statement, reached by one chain of calls.
struct Visit {
  const Statement* statement = nullptr;
  std::size_t order = 0;
  const Visit* parent = nullptr;           // The block or the call that it lies in.
  const Visit* scope = nullptr;            // What opened its variables' scope. Null in the top one.
  const Visit* directory = nullptr;        // The add_subdirectory(). Null in the top one.
  const Visit* previous_branch = nullptr;  // Of an elseif() or else().

  // What decides whether it runs: branches, loops, calls that may lead elsewhere, and each return()
  // that must not be taken.
  Visits conditions;

  bool is_in_a_function() const { return scope != directory; }
  bool is_in_a_loop() const;
  bool is_below(const Visit* other_directory) const;  // Or in it.

  // Whether it has no condition that the other lacks.
  bool runs_with(const Visit& other) const;

  // Whether some configuration may run it, and later the other.
  bool may_precede(const Visit& other) const;

  // Whether it has always run when the other does, in a scope that the other sees.
  bool dominates(const Visit& other) const;
};

class ControlFlow {
 public:
  explicit ControlFlow(const Survey& survey);
  ControlFlow(const ControlFlow&) = delete;
  ControlFlow& operator=(const ControlFlow&) = delete;

  // In order. None for a statement that nothing is known to lead to.
  const Visits& visits(const Statement& statement) const;
  Visits visits(const Statements& statements) const;

  bool knows(const Statements& statements) const;  // Whether each has a visit.

  // The places where code can go to run before all of the visits, outermost first. They lie in no
  // function, and are the only visits of their statements.
  Visits entries_to(const Visits& all) const;

 private:
  using Body = std::span<const Statement* const>;

  // These take a model of the visits to make, and return the return() commands on the way.
  Visits walk(Body body, Visit model);
  Visits walk_branches(Body body, const Visit& head);
  Visits follow(const Visit& call);
  Visits enter(Body body, const Visit& model);
  Visit& add(const Statement& statement, const Visit& model);

  const Survey& survey_;
  std::map<const listfile::File*, Statements> files_;
  std::map<std::string, std::vector<Body>> functions_;  // And macros, with their first lines.
  std::set<const Statement*> open_;
  std::deque<Visit> all_;
  std::map<const Statement*, Visits> visits_;
};

// Whether some visit of the first may precede some visit of the second.
bool may_precede(const Visits& earlier, const Visits& later);

}  // namespace cuweld::migrate
