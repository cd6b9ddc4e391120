// The order in which a project's statements may run, in any configuration. A trace shows only one
// path through the branches, so this is built from the text, with functions and includes inlined.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "migrate/listfiles/index.h"

namespace cuweld::migrate {

struct FlowNode;
using FlowNodes = std::vector<const FlowNode*>;

// A statement as reached by one chain of calls. A function's body has nodes for each of its calls.
struct FlowNode {
  const Statement* statement = nullptr;
  std::size_t order = 0;
  const FlowNode* parent = nullptr;           // The block or call around it.
  const FlowNode* scope = nullptr;            // What opened its variable scope, or null at the top.
  const FlowNode* directory = nullptr;        // Its add_subdirectory(), or null at the top.
  const FlowNode* previous_branch = nullptr;  // Set for an elseif() or else().

  // What decides whether it runs: the branches and loops around it, the calls that have several
  // possible targets, and each earlier return().
  FlowNodes conditions;

  bool is_in_function() const { return scope != directory; }
  bool is_in_loop() const;
  bool is_in_or_below(const FlowNode* other_directory) const;

  // Whether each of its conditions is also a condition of the other node.
  bool runs_whenever(const FlowNode& other) const;

  // Whether some configuration may run it and later the other node.
  bool may_precede(const FlowNode& other) const;

  // Whether it always runs before the other node, in a scope that the other node sees.
  bool dominates(const FlowNode& other) const;
};

// Whether any of the earlier nodes may precede any of the later ones. The second function considers
// only the pairs that are in the same directory.
bool may_precede(const FlowNodes& earlier, const FlowNodes& later);
bool may_precede_in_directory(const FlowNodes& earlier, const FlowNodes& later);

class ControlFlow {
 public:
  explicit ControlFlow(const ListfileIndex& index);
  ControlFlow(const ControlFlow&) = delete;
  ControlFlow& operator=(const ControlFlow&) = delete;

  // The nodes are in execution order. A statement has none if no known path leads to it.
  const FlowNodes& nodes(const Statement& statement) const {
    return find_or_empty(by_statement_, &statement);
  }
  FlowNodes nodes(const Statements& statements) const;
  bool reaches_all(const Statements& statements) const;

  // The nodes before which inserted code runs ahead of all the given ones, outermost first. Each is
  // outside any function, and is the only node of its statement.
  FlowNodes insertion_points_before(const FlowNodes& all) const;

 private:
  using Body = std::span<const Statement* const>;

  // These add nodes that are copies of `prototype`, and return the return() nodes among them.
  FlowNodes walk(Body body, FlowNode prototype);
  FlowNodes walk_branches(Body body, const FlowNode& head);
  FlowNodes inline_call(const FlowNode& call);
  FlowNodes walk_unless_recursive(Body body, const FlowNode& prototype);
  FlowNode& add(const Statement& statement, const FlowNode& prototype);

  const ListfileIndex& index_;
  std::map<const listfile::File*, Statements> files_;
  std::map<std::string, std::vector<Body>> functions_;  // Each begins with function() or macro().
  std::set<const Statement*> bodies_being_walked_;
  std::deque<FlowNode> all_;
  std::map<const Statement*, FlowNodes> by_statement_;
};

}  // namespace cuweld::migrate
