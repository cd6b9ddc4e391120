#include "migrate/rewrite/flow.h"

#include <algorithm>

#include "os/error.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

bool is_loop(const Visit* visit) {
  return os::is_one_of(visit->statement->name(), {"foreach", "while"});
}

const Visit* head_of(const Visit* branch) {
  return branch->previous_branch ? head_of(branch->previous_branch) : branch;
}

// How many statements follow one that opens a block, up to and with its end.
std::size_t length_of(const Statement& statement) {
  return static_cast<std::size_t>(&statement.file->closer_of(*statement.command) -
                                  statement.command);
}

Visit inside(const Visit& visit, const Visit* condition) {
  Visit model = visit;
  model.parent = &visit;
  if (condition) model.conditions.push_back(condition);
  return model;
}

// Functions that call each other several times, many levels deep, have too many visits to list.
// Few of them matter: those of the functions that the rewrite has some question about.
bool may_matter(const Statement& statement) {
  const std::string_view text = statement.file->text(statement.command->span);
  return os::contains(os::lower_case(std::string(text)), "cuda") || os::contains(text, "_FLAGS") ||
         os::starts_with_one_of(statement.name(), {"add_", "target_", "include", "option"});
}

}  // namespace

bool Visit::is_in_a_loop() const { return std::ranges::any_of(conditions, is_loop); }

bool Visit::is_below(const Visit* other_directory) const {
  return directory == other_directory || (directory && directory->is_below(other_directory));
}

bool Visit::runs_with(const Visit& other) const {
  return std::ranges::all_of(conditions,
                             [&](const Visit* each) { return os::has(other.conditions, each); });
}

bool Visit::may_precede(const Visit& other) const {
  bool are_alternatives = false;
  for (const Visit* mine : conditions) {
    for (const Visit* theirs : other.conditions) {
      if (mine == theirs && is_loop(mine)) return true;
      are_alternatives |= mine != theirs && head_of(mine) == head_of(theirs);
    }
  }
  return order < other.order && !are_alternatives;
}

bool Visit::dominates(const Visit& other) const {
  const Visit* outer = other.scope;
  while (outer && outer != scope) outer = outer->scope;
  return outer == scope && order < other.order && runs_with(other);
}

bool may_precede(const Visits& earlier, const Visits& later) {
  return std::ranges::any_of(earlier, [&](const Visit* first) {
    return std::ranges::any_of(later, [&](const Visit* next) { return first->may_precede(*next); });
  });
}

ControlFlow::ControlFlow(const Survey& survey) : survey_(survey) {
  for (const Statement& statement : survey.statements()) {
    files_[statement.file].push_back(&statement);
  }
  std::vector<Body> definitions;
  for (const auto& [file, statements] : files_) {
    for (std::size_t i = 0; i < statements.size(); ++i) {
      if (!os::is_one_of(statements[i]->name(), {"function", "macro"})) continue;
      definitions.push_back(Body(statements).subspan(i, length_of(*statements[i])));
    }
  }
  const auto matters = [&](Body body) {
    return std::ranges::any_of(body, [&](const Statement* each) {
      return may_matter(*each) || functions_.contains(each->name()) ||
             (body.front()->name() == "macro" && each->name() == "return") ||
             each->has("PARENT_SCOPE");
    });
  };
  while (std::erase_if(definitions, [&](Body body) {
           if (!matters(body)) return false;
           functions_[os::lower_case(std::string(body.front()->text(0)))].push_back(body);
           return true;
         }) > 0) {
  }
  for (const auto& [file, statements] : files_) {
    if (file->path() == survey.top()) enter(statements, {});
  }
}

Visit& ControlFlow::add(const Statement& statement, const Visit& model) {
  constexpr std::size_t most_visits = 2'000'000;
  if (all_.size() >= most_visits) {
    throw os::Error("the project's functions call each other in too many ways to follow",
                    "migrate its folders one by one, or by hand");
  }
  Visit& visit = all_.emplace_back(model);
  visit.statement = &statement;
  visit.order = all_.size();
  visits_[&statement].push_back(&visit);
  return visit;
}

Visits ControlFlow::walk(Body body, Visit model) {
  Visits returns;
  for (std::size_t i = 0; i < body.size(); i += length_of(*body[i]) + 1) {
    const Visit& visit = add(*body[i], model);
    const std::string& name = body[i]->name();
    const std::size_t length = length_of(*body[i]);
    Visits more;
    if (name == "if") {
      more = walk_branches(body.subspan(i + 1, length), visit);
    } else if (is_loop(&visit) || name == "block") {
      Visit inner = inside(visit, name == "block" ? nullptr : &visit);
      if (name == "block") inner.scope = &visit;
      more = walk(body.subspan(i + 1, length - 1), std::move(inner));
    } else {
      more = name == "return" ? Visits{&visit} : follow(visit);
    }
    model.conditions.insert(model.conditions.end(), more.begin(), more.end());
    returns.insert(returns.end(), more.begin(), more.end());
  }
  return returns;
}

// `body` ends with the endif().
Visits ControlFlow::walk_branches(Body body, const Visit& head) {
  Visits returns;
  const Visit* branch = &head;
  for (std::size_t begin = 0, end = 0; end < body.size(); begin = ++end) {
    while (!os::is_one_of(body[end]->name(), {"elseif", "else", "endif"})) {
      end += length_of(*body[end]) + 1;
    }
    const Visits more = walk(body.subspan(begin, end - begin), inside(head, branch));
    returns.insert(returns.end(), more.begin(), more.end());
    Visit& next = add(*body[end], head);
    next.previous_branch = std::exchange(branch, &next);
  }
  return returns;
}

Visits ControlFlow::follow(const Visit& call) {
  Visits returns;
  if (const auto found = functions_.find(call.statement->name()); found != functions_.end()) {
    for (const Body definition : found->second) {
      Visit model = inside(call, found->second.size() > 1 ? &call : nullptr);
      const bool is_macro = definition.front()->name() == "macro";
      if (!is_macro) model.scope = &call;
      const Visits more = enter(definition.subspan(1), model);
      if (is_macro) returns.insert(returns.end(), more.begin(), more.end());
    }
  }
  const std::vector<Inclusion>& inclusions = survey_.inclusions(*call.statement);
  for (const auto& [file, is_directory] : inclusions) {
    Visit model = inside(call, inclusions.size() > 1 ? &call : nullptr);
    if (is_directory) {
      // Each folder that the call may add is a scope of its own.
      model.scope = model.directory = &all_.emplace_back(call);
    }
    if (const auto found = files_.find(file); found != files_.end()) enter(found->second, model);
  }
  return returns;
}

Visits ControlFlow::enter(Body body, const Visit& model) {
  const bool is_recursion = !body.empty() && !open_.insert(body.front()).second;
  if (body.empty() || is_recursion) return {};
  Visits returns = walk(body, model);
  open_.erase(body.front());
  return returns;
}

const Visits& ControlFlow::visits(const Statement& statement) const {
  static const Visits none;
  const auto found = visits_.find(&statement);
  return found == visits_.end() ? none : found->second;
}

Visits ControlFlow::visits(const Statements& statements) const {
  Visits all;
  for (const Statement* statement : statements) {
    std::ranges::copy(visits(*statement), std::back_inserter(all));
  }
  std::ranges::sort(all, {}, &Visit::order);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

bool ControlFlow::knows(const Statements& statements) const {
  return std::ranges::all_of(statements, [&](const auto* each) { return visits_.contains(each); });
}

Visits ControlFlow::entries_to(const Visits& all) const {
  Visits entries;
  for (const Visit* entry = all.empty() ? nullptr : all.front(); entry; entry = entry->parent) {
    const auto is_served = [&](const Visit* each) {
      return each == entry || entry->dominates(*each);
    };
    if (!entry->is_in_a_function() && visits(*entry->statement).size() == 1 &&
        std::ranges::all_of(all, is_served)) {
      entries.insert(entries.begin(), entry);
    }
  }
  return entries;
}

}  // namespace cuweld::migrate
