#include "migrate/listfiles/control_flow.h"

#include <algorithm>

#include "os/error.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

bool is_loop(const FlowNode* node) { return node->statement->is({"foreach", "while"}); }

const FlowNode* first_branch(const FlowNode* branch) {
  return branch->previous_branch ? first_branch(branch->previous_branch) : branch;
}

// The number of statements from one that opens a block to its end command. It is 0 for any other.
std::size_t block_length(const Statement& statement) {
  return static_cast<std::size_t>(&statement.file->closer_of(*statement.command) -
                                  statement.command);
}

FlowNode prototype_inside(const FlowNode& parent, const FlowNode* condition) {
  FlowNode prototype = parent;
  prototype.parent = &parent;
  if (condition) prototype.conditions.push_back(condition);
  return prototype;
}

// Inlining every function can take exponential time, so only those with such a statement are.
bool may_affect_cuda(const Statement& statement) {
  return os::contains(os::lower_case(std::string(statement.source())), "cuda") ||
         os::contains(statement.source(), "_FLAGS") || statement.has("PARENT_SCOPE") ||
         os::starts_with_one_of(statement.name(), {"add_", "target_", "include", "option"});
}

}  // namespace

bool FlowNode::is_in_loop() const { return std::ranges::any_of(conditions, is_loop); }

bool FlowNode::is_in_or_below(const FlowNode* other_directory) const {
  return directory == other_directory || (directory && directory->is_in_or_below(other_directory));
}

bool FlowNode::runs_whenever(const FlowNode& other) const {
  return std::ranges::all_of(conditions,
                             [&](auto* each) { return os::has(other.conditions, each); });
}

bool FlowNode::may_precede(const FlowNode& other) const {
  bool are_alternatives = false;
  for (const FlowNode* mine : conditions) {
    for (const FlowNode* theirs : other.conditions) {
      if (mine == theirs && is_loop(mine)) return true;
      are_alternatives |= mine != theirs && first_branch(mine) == first_branch(theirs);
    }
  }
  return order < other.order && !are_alternatives;
}

bool FlowNode::dominates(const FlowNode& other) const {
  const FlowNode* outer = other.scope;
  while (outer && outer != scope) outer = outer->scope;
  return outer == scope && order < other.order && runs_whenever(other);
}

bool may_precede(const FlowNodes& earlier, const FlowNodes& later) {
  return std::ranges::any_of(earlier, [&](const FlowNode* first) {
    return std::ranges::any_of(later, [&](auto* next) { return first->may_precede(*next); });
  });
}

bool may_precede_in_directory(const FlowNodes& earlier, const FlowNodes& later) {
  return std::ranges::any_of(earlier, [&](const FlowNode* first) {
    return std::ranges::any_of(later, [&](const FlowNode* next) {
      return first->directory == next->directory && first->may_precede(*next);
    });
  });
}

ControlFlow::ControlFlow(const ListfileIndex& index) : index_(index) {
  for (const Statement& each : index.statements()) files_[each.file].push_back(&each);
  std::vector<Body> definitions;
  for (const auto& [file, statements] : files_) {
    for (std::size_t i = 0; i < statements.size(); ++i) {
      if (!statements[i]->is({"function", "macro"})) continue;
      definitions.push_back(Body(statements).subspan(i, block_length(*statements[i])));
    }
  }
  const auto register_if_relevant = [&](Body body) {
    const bool is_relevant = std::ranges::any_of(body, [&](const Statement* each) {
      return may_affect_cuda(*each) || functions_.contains(each->name()) ||
             (body.front()->name() == "macro" && each->name() == "return");
    });
    if (is_relevant) functions_[os::lower_case(std::string(body.front()->text(0)))].push_back(body);
    return is_relevant;
  };
  // The callers of a relevant function are relevant too, so repeat until nothing is added.
  while (std::erase_if(definitions, register_if_relevant) > 0) {
  }
  for (const auto& [file, statements] : files_) {
    if (file->path() == index.top_file()) walk_unless_recursive(statements, {});
  }
}

FlowNode& ControlFlow::add(const Statement& statement, const FlowNode& prototype) {
  constexpr std::size_t max_nodes = 2'000'000;
  if (all_.size() >= max_nodes) {
    throw os::Error("the project's functions call each other in too many ways to follow",
                    "migrate its directories one by one, or by hand");
  }
  FlowNode& node = all_.emplace_back(prototype);
  node.statement = &statement;
  node.order = all_.size();
  by_statement_[&statement].push_back(&node);
  return node;
}

FlowNodes ControlFlow::walk(Body body, FlowNode prototype) {
  FlowNodes returns;
  for (std::size_t i = 0; i < body.size(); i += block_length(*body[i]) + 1) {
    const FlowNode& node = add(*body[i], prototype);
    const std::string& name = body[i]->name();
    const std::size_t length = block_length(*body[i]);
    FlowNodes more;
    if (name == "if") {
      more = walk_branches(body.subspan(i + 1, length), node);
    } else if (is_loop(&node) || name == "block") {
      FlowNode inner = prototype_inside(node, name == "block" ? nullptr : &node);
      if (name == "block") inner.scope = &node;
      more = walk(body.subspan(i + 1, length - 1), std::move(inner));
    } else {
      more = name == "return" ? FlowNodes{&node} : inline_call(node);
    }
    append(prototype.conditions, more);
    append(returns, more);
  }
  return returns;
}

// `body` includes the endif().
FlowNodes ControlFlow::walk_branches(Body body, const FlowNode& head) {
  FlowNodes returns;
  const FlowNode* branch = &head;
  for (std::size_t begin = 0, end = 0; end < body.size(); begin = ++end) {
    while (!body[end]->is({"elseif", "else", "endif"})) end += block_length(*body[end]) + 1;
    append(returns, walk(body.subspan(begin, end - begin), prototype_inside(head, branch)));
    FlowNode& next = add(*body[end], head);
    next.previous_branch = std::exchange(branch, &next);
  }
  return returns;
}

FlowNodes ControlFlow::inline_call(const FlowNode& call) {
  FlowNodes returns;
  const std::vector<Body>& definitions = find_or_empty(functions_, call.statement->name());
  for (const Body definition : definitions) {
    FlowNode prototype = prototype_inside(call, definitions.size() > 1 ? &call : nullptr);
    const bool is_macro = definition.front()->name() == "macro";
    if (!is_macro) prototype.scope = &call;
    const FlowNodes more = walk_unless_recursive(definition.subspan(1), prototype);
    if (is_macro) append(returns, more);
  }
  const std::vector<Inclusion>& inclusions = index_.inclusions(*call.statement);
  for (const auto& [file, is_subdirectory] : inclusions) {
    FlowNode prototype = prototype_inside(call, inclusions.size() > 1 ? &call : nullptr);
    // Each directory that the call may add needs a scope of its own.
    if (is_subdirectory) prototype.scope = prototype.directory = &all_.emplace_back(call);
    walk_unless_recursive(find_or_empty(files_, file), prototype);
  }
  return returns;
}

FlowNodes ControlFlow::walk_unless_recursive(Body body, const FlowNode& prototype) {
  if (body.empty() || !bodies_being_walked_.insert(body.front()).second) return {};
  FlowNodes returns = walk(body, prototype);
  bodies_being_walked_.erase(body.front());
  return returns;
}

FlowNodes ControlFlow::nodes(const Statements& statements) const {
  FlowNodes all;
  for (const Statement* statement : statements) append(all, nodes(*statement));
  std::ranges::sort(all, {}, &FlowNode::order);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

bool ControlFlow::reaches_all(const Statements& statements) const {
  return std::ranges::all_of(statements, [&](auto* each) { return by_statement_.contains(each); });
}

FlowNodes ControlFlow::insertion_points_before(const FlowNodes& all) const {
  FlowNodes points;
  for (const FlowNode* point = all.empty() ? nullptr : all.front(); point; point = point->parent) {
    const auto comes_after = [&](auto* each) { return each == point || point->dominates(*each); };
    if (!point->is_in_function() && nodes(*point->statement).size() == 1 &&
        std::ranges::all_of(all, comes_after)) {
      points.insert(points.begin(), point);
    }
  }
  return points;
}

}  // namespace cuweld::migrate
