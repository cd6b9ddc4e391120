// FindCUDA's macros and cache entries are global, so it may be loaded anywhere. A language has to
// be enabled outside any function, in a directory above all that use it, and after its host
// compiler is chosen. Where it has to move for that, it takes its conditions along.
#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/variation.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// Writes the conditions of visits so that they can be tested at an earlier place.
class EarlyConditions {
 public:
  EarlyConditions(const Job& job, const Visit& place) : job_(job), place_(place) {}

  // Holds whenever one of the visits runs. Empty for always.
  std::string for_any(const Visits& visits) {
    Code alternatives;
    for (const Visit* visit : visits) {
      const std::string test = for_one(*visit);
      if (test.empty()) return {};
      if (!os::has(alternatives, test)) alternatives.push_back(test);
    }
    return joined(alternatives, " OR ");
  }

  // Whether it holds only then.
  bool is_exact() const { return is_exact_; }

 private:
  static std::string grouped(const std::string& test) {
    const bool is_simple = os::split(test, " ").size() <= (test.starts_with("NOT ") ? 2 : 1);
    return is_simple ? test : "(" + test + ")";
  }

  static std::string negated(const std::string& test) {
    if (!os::contains(test, " ")) return "NOT " + test;
    return grouped(test) == test ? test.substr(4) : "NOT " + grouped(test);
  }

  static std::string joined(Code tests, std::string_view word) {
    if (tests.size() > 1) std::ranges::transform(tests, tests.begin(), grouped);
    return fmt::format("{}", fmt::join(tests, word));
  }

  std::string for_one(const Visit& visit) {
    Code tests;
    const auto add = [&](const std::string& test, bool holds) {
      is_exact_ &= !test.empty();
      if (!test.empty()) tests.push_back(holds ? test : negated(test));
    };
    for (const Visit* condition : visit.conditions) {
      if (os::has(place_.conditions, condition)) continue;
      if (condition->statement->name() == "return") {
        EarlyConditions leaving(job_, place_);
        Visit early = *condition;
        std::erase_if(early.conditions,
                      [&](auto* each) { return os::has(visit.conditions, each); });
        const std::string test = leaving.for_one(early);
        add(leaving.is_exact() ? test : "", false);
        continue;
      }
      if (condition->statement->name() != "else") add(test_of(*condition), true);
      for (const Visit* other = condition->previous_branch; other; other = other->previous_branch) {
        add(test_of(*other), false);
      }
    }
    return joined(tests, " AND ");
  }

  // Whether a name is an option that has the same truth at the earlier place.
  bool is_known_early(const std::string& name, bool is_compared) const {
    const Statements assignments = job_.survey.assignments(name);
    return std::ranges::any_of(assignments, is_option) && job_.flow.knows(assignments) &&
           std::ranges::all_of(job_.flow.visits(assignments), [&](const Visit* each) {
             const bool is_off = each->statement->name() == "option" &&
                                 os::is_one_of(each->statement->text(2), {"", "OFF", "FALSE"});
             return (each->order < place_.order && !place_.is_in_a_loop()) ||
                    (is_off && !is_compared);
           });
  }

  // The arguments of an if() or elseif(). Empty if they might mean something else there.
  std::string test_of(const Visit& branch) const {
    const Statement& statement = *branch.statement;
    if (!statement.name().ends_with("if") || statement.arguments().empty()) return {};
    for (const listfile::Argument& argument : statement.arguments()) {
      const bool is_literal =
          argument.kind == listfile::TokenKind::quoted && !os::contains(argument.text, "$");
      if (!is_literal &&
          !os::is_one_of(argument.text, {"NOT", "AND", "OR", "STREQUAL", "(", ")"}) &&
          !is_known_early(argument.text, statement.has("STREQUAL"))) {
        return {};
      }
    }
    Code words;
    for (const listfile::Argument& argument : statement.arguments()) {
      words.emplace_back(statement.file->text(argument.span));
    }
    return fmt::format("{}", fmt::join(words, " "));
  }

  const Job& job_;
  const Visit& place_;
  bool is_exact_ = true;
};

// The sites, and the statements that make or may make a link take in CUDA objects.
Visits users_of_language(const Job& job) {
  Statements users;
  const auto holds_cuda_objects = [](const project::Target* target) {
    return !target->is_linked() &&
           std::ranges::any_of(target->compiles, &project::Compile::by_findcuda);
  };
  for (const project::Target* target : job.project.targets()) {
    const Statement* declaration = job.survey.statement_of(*target->created_by);
    if (declaration && std::ranges::any_of(target->inputs, holds_cuda_objects)) {
      users.push_back(declaration);
    }
  }
  for (const Site& site : job.sites) {
    if (site.kind != Site::Kind::modules) users.push_back(site.statement);
    if (site.kind != Site::Kind::library || site.statement->has("SHARED")) continue;
    for (const Statement* link : job.survey.named({"target_link_libraries"})) {
      if (link->has(site.target->text)) users.push_back(link);
    }
  }
  return job.flow.visits(users);
}

bool has_load_above(const Visits& loads, const Visit& user) {
  return std::ranges::any_of(loads,
                             [&](const Visit* load) { return user.is_below(load->directory); });
}

// The last choice of a host compiler between the loads and the first site, or null.
const Visit* late_host_compiler(Job& job, const Visits& loads, const Visits& sites) {
  const Visit* last = nullptr;
  for (const Visit* choice : job.flow.visits(job.survey.assignments("CUDA_HOST_COMPILER"))) {
    if (is_option(choice->statement) || !may_precede(loads, {choice}) ||
        !may_precede({choice}, sites)) {
      continue;
    }
    if (choice->order < sites.front()->order) {
      last = choice;
    } else if (!choice->statement->ran()) {
      job.editor.cannot_translate(*choice->statement,
                                  "this gives only the later targets another host compiler",
                                  "choose one for the whole project, and migrate again");
    }
  }
  return last;
}

// Moves the enabling to the innermost of the places before the visits that need it.
void move_enabling(Job& job, const Visits& places, const Visits& needing, const Statement& cause) {
  if (places.empty()) {
    return job.editor.cannot_translate(
        cause, "there is no one place after this to enable the language for all CUDA targets",
        "move it to the top CMakeLists.txt, before those targets, and migrate again");
  }
  EarlyConditions conditions(job, *places.back());
  job.enabling.places = {places.back()};
  job.enabling.moved_before = places.back()->statement;
  job.enabling.condition = conditions.for_any(needing);
  job.enabling.is_optional = !conditions.is_exact();
}

}  // namespace

bool is_repeated_load(const Job& job, const Statement& load) {
  const Visits loads = job.flow.visits(job.survey.loads());
  return job.flow.knows({&load}) && std::ranges::all_of(job.flow.visits(load), [&](auto* visit) {
           return std::ranges::any_of(loads, [&](const Visit* earlier) {
             return !earlier->is_in_a_function() && earlier->dominates(*visit);
           });
         });
}

bool needs_language(const Job& job) {
  const auto is_enabled_natively = [&](const project::Call* run) {
    const project::Call* enabler = job.project.enabled_by(*run->directory, "CUDA");
    const Statement* statement = enabler ? job.survey.statement_of(*enabler) : nullptr;
    return enabler && enabler->index < run->index &&
           (!statement || reaches_every_site(job, *statement));
  };
  const std::vector<const project::Call*> runs = job.object_runs();
  return job.compiles_objects() &&
         (runs.empty() || !std::ranges::all_of(runs, is_enabled_natively));
}

void plan_enabling(Job& job) {
  Statements first_loads = job.survey.loads();
  std::erase_if(first_loads, [&](const Statement* load) { return is_repeated_load(job, *load); });
  const Visits loads = job.enabling.places = job.flow.visits(first_loads);
  const Visits sites = job.object_visits();
  if (loads.empty() || sites.empty() || !needs_language(job)) return;

  const auto has_language = [&](const Visit* user) { return has_load_above(loads, *user); };
  if (const Visit* choice = late_host_compiler(job, loads, sites)) {
    Visits places = job.flow.entries_to(sites);
    std::erase_if(places, [&](const Visit* place) { return place->order < choice->order; });
    move_enabling(job, places, sites, *choice->statement);
  } else if (std::ranges::any_of(loads, &Visit::is_in_a_function) ||
             !std::ranges::all_of(users_of_language(job), has_language)) {
    Visits places = job.flow.entries_to(loads);
    std::erase_if(places, [](const Visit* place) { return place->directory != nullptr; });
    move_enabling(job, places, loads, *loads.front()->statement);
    job.enabling.is_optional |= std::ranges::any_of(loads, [](const Visit* load) {
      return load->statement->name() == "find_package" && !load->statement->has("REQUIRED");
    });
    job.enabling.finds_toolkit = !std::ranges::all_of(sites, has_language);
  }
}

}  // namespace cuweld::migrate
