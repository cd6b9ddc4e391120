#include "migrate/rewrite/variation.h"

#include "migrate/rewrite/flag_variables.h"
#include "migrate/rewrite/flag_words.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

std::vector<std::string> variables_in(std::string_view text) {
  std::vector<std::string> names;
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos;) {
    at += 2;
    names.emplace_back(text.substr(at, text.find('}', at) - at));
  }
  return names;
}

bool is_written_with(const Job& job, const std::string& variable, std::string_view text,
                     std::set<std::string>& seen) {
  if (!seen.insert(variable).second) return false;
  return std::ranges::any_of(job.survey.uses(variable), [&](const Use& use) {
    if (use.kind == Use::Kind::reference) return false;
    const std::string_view code = use.statement->file->text(use.statement->command->span);
    return os::contains(code, text) ||
           std::ranges::any_of(variables_in(code), [&](const std::string& other) {
             return is_written_with(job, other, text, seen);
           });
  });
}

}  // namespace

bool is_option(const Statement* assignment) {
  return assignment->name() == "option" ||
         (assignment->has("CACHE") && !assignment->has("FORCE") && !assignment->has("INTERNAL"));
}

bool reaches_every_site(const Job& job, const Statement& statement) {
  const Statements sites = job.site_statements();
  return job.flow.knows(sites) && !statement.has("PARENT_SCOPE") &&
         std::ranges::all_of(job.flow.visits(sites), [&](const Visit* site) {
           return std::ranges::any_of(job.flow.visits(statement),
                                      [&](const Visit* each) { return each->dominates(*site); });
         });
}

bool follows_a_load(const Job& job, const Statement& statement) {
  const Visits loads = job.flow.visits(job.survey.loads());
  return job.flow.knows({&statement}) &&
         std::ranges::all_of(job.flow.visits(statement), [&](const Visit* visit) {
           return std::ranges::any_of(loads, [&](const Visit* load) {
             return load->order < visit->order && load->runs_with(*visit);
           });
         });
}

bool is_set_indirectly(const Job& job, std::string_view variable) {
  return std::ranges::any_of(job.survey.uses(variable), [&](const Use& use) {
    const std::string& command = use.statement->name();
    return (use.kind == Use::Kind::other && command != "message" &&
            use.argument->text.starts_with(variable)) ||
           (use.kind == Use::Kind::name && command == "foreach");
  });
}

bool varies(const Job& job, std::string_view variable) {
  return is_set_indirectly(job, variable) ||
         std::ranges::any_of(job.survey.assignments(variable), [&](const Statement* each) {
           return is_option(each) || os::contains(each->text(1), "$") ||
                  !reaches_every_site(job, *each);
         });
}

bool may_hold(const Job& job, const std::string& variable, std::string_view text) {
  std::set<std::string> seen;
  return is_written_with(job, variable, text, seen) ||
         std::ranges::any_of(job.sites, [&](const Site& site) {
           return std::ranges::any_of(site.statement->runs, [&](const project::Call* run) {
             return os::contains(job.value(*run, variable), text);
           });
         });
}

bool may_be_of_kind(const Statement& statement, const Arguments& flags, FlagKind kind) {
  // A list that is added to itself brings nothing new.
  const auto is_unknown = [&](const std::string& flag) {
    return flag.starts_with('$') && !flag.starts_with("${" + std::string(nvcc_flags));
  };
  return std::ranges::any_of(flags, [&](const listfile::Argument* argument) {
    const std::string_view text = statement.file->text(argument->inside);
    return kind(text) || std::ranges::any_of(split_flags(text), is_unknown);
  });
}

bool options_may_hold(const Site& site, FlagKind kind) {
  return site.has_hidden_options || std::ranges::any_of(site.options, [&](const auto& options) {
           return may_be_of_kind(*site.statement, options.arguments, kind);
         });
}

bool options_may_hold(const Job& job, FlagKind kind) {
  return std::ranges::any_of(job.sites,
                             [&](const Site& site) { return options_may_hold(site, kind); });
}

Statements assignments_of_kind(const Job& job, FlagKind kind) {
  Statements found;
  for (const std::string& variable : job.survey.variables_starting_with(nvcc_flags)) {
    for (const Statement* statement : job.survey.assignments(variable)) {
      Arguments all;
      for (const listfile::Argument& argument : statement->arguments()) all.push_back(&argument);
      if (may_be_of_kind(*statement, all, kind)) found.push_back(statement);
    }
  }
  return found;
}

bool flag_lists_may_hold(const Job& job, FlagKind kind) {
  const auto was_given = [&](const project::Call* run) {
    return kind(job.value(*run, nvcc_flags)) ||
           std::ranges::any_of(job.configurations, [&](const std::string& configuration) {
             return kind(job.value(*run, flags_variable(configuration)));
           });
  };
  return !assignments_of_kind(job, kind).empty() ||
         std::ranges::any_of(job.object_runs(), was_given) ||
         std::ranges::any_of(job.survey.variables_starting_with(nvcc_flags),
                             [&](const auto& name) { return is_set_indirectly(job, name); });
}

}  // namespace cuweld::migrate
