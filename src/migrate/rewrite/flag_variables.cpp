#include "migrate/rewrite/flag_variables.h"

#include <fmt/format.h>

#include "migrate/rewrite/flag_words.h"
#include "migrate/rewrite/variation.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// set(NAME ...), or list(APPEND NAME ...) and string(APPEND NAME ...).
struct Assignment {
  explicit Assignment(const Statement& written)
      : statement(&written),
        first_value(written.name() == "set" ? 1 : 2),
        variable(written.text(first_value - 1)) {
    for (std::size_t i = first_value; i < written.arguments().size(); ++i) {
      values.push_back(&written.arguments()[i]);
    }
  }

  std::string self() const { return "${" + variable + "}"; }
  std::string suffix() const { return variable.substr(nvcc_flags.size()); }
  std::string twin() const { return "CMAKE_CUDA_FLAGS" + suffix(); }
  bool repeats_itself() const { return statement->text(first_value).starts_with(self()); }

  const Statement* statement;
  std::size_t first_value;
  std::string variable;
  Arguments values;
};

bool is_plain(const Use& use) {
  const Statement& statement = *use.statement;
  if (os::is_one_of(statement.name(), {"message", "mark_as_advanced"})) return true;
  const bool appends =
      os::is_one_of(statement.name(), {"list", "string"}) && statement.text(0) == "APPEND";
  if ((statement.name() != "set" && !appends) || statement.has("CACHE") ||
      statement.has("PARENT_SCOPE")) {
    return false;
  }
  const Assignment assignment(statement);
  const std::size_t index = statement.index_of(*use.argument);
  if (statement.file->text(use.span) != assignment.variable) return false;
  return index + 1 == assignment.first_value ||
         (!appends && index == assignment.first_value && assignment.repeats_itself() &&
          use.span.begin == use.argument->inside.begin + 2);
}

bool has_comments(const Statement& statement) {
  const listfile::Span span = statement.command->span;
  return std::ranges::any_of(statement.file->tokens(), [&](const listfile::Token& token) {
    return token.kind == listfile::TokenKind::comment && span.begin < token.span.begin &&
           token.span.begin < span.end;
  });
}

Flags added_flags(const Job& job, const Assignment& assignment) {
  Flags flags = flags_in(job, *assignment.statement, assignment.values);
  if (assignment.repeats_itself()) flags.front().erase(0, assignment.self().size());
  std::erase(flags, "");
  return flags;
}

Visits overwrites_of(const Job& job, std::string_view variable) {
  Statements statements = job.survey.assignments(variable);
  std::erase_if(statements, [](const Statement* each) { return !overwrites(*each); });
  return job.flow.visits(statements);
}

// Whether what a statement puts into the general list is sure to stay there, once.
bool is_lasting(const Job& job, const Statement& statement) {
  const Visits& visits = job.flow.visits(statement);
  return Assignment(statement).suffix().empty() && !has_comments(statement) && visits.size() == 1 &&
         !visits.front()->is_in_a_loop() && !may_precede(visits, overwrites_of(job, nvcc_flags));
}

// Whether a statement has no flag that a variable hides.
bool is_spelt_out(const Statement& statement) {
  return !may_be_of_kind(statement, Assignment(statement).values,
                         [](std::string_view) { return false; });
}

// The assignments whose architectures can move to CMAKE_CUDA_ARCHITECTURES: all or none, since
// those that stay in the flags need CMake to add no others.
Statements movable_architectures(const Job& job) {
  if (job.needs_architectures_for_each_target() || options_may_hold(job, names_architecture)) {
    return {};
  }
  Statements movable = assignments_of_kind(job, names_architecture);
  std::size_t written = 0;
  for (const Statement* statement : movable) {
    Flags flags = added_flags(job, Assignment(*statement));
    written += std::ranges::count_if(flags, names_architecture);
    if (!is_lasting(job, *statement) || !is_spelt_out(*statement) || !take_architectures(flags)) {
      return {};
    }
    const Visit& first = *job.flow.visits(*movable.front()).front();
    const Visit& visit = *job.flow.visits(*statement).front();
    if (&visit != &first && (!first.dominates(visit) || !visit.runs_with(first))) return {};
  }
  // Further ones may come from the command line.
  for (const Site& site : job.sites) {
    for (const project::Compile* compile : site.compiles) {
      std::size_t used = 0;
      for (const std::string& argument : compile->arguments) used += names_architecture(argument);
      if (used != written) return {};
    }
  }
  return movable;
}

// A standard among the flags would lose to CMAKE_CUDA_STANDARD, so only the sole one can move.
bool has_movable_standard(const Job& job, const Statement& statement) {
  const Flags flags = added_flags(job, Assignment(statement));
  return assignments_of_kind(job, names_standard) == Statements{&statement} &&
         std::ranges::count_if(flags, names_standard) == 1 && is_spelt_out(statement) &&
         !options_may_hold(job, names_standard) && is_lasting(job, statement) &&
         reaches_every_site(job, statement) && job.survey.uses("CMAKE_CUDA_STANDARD").empty();
}

// Whether the variable may have a value by the time of an assignment.
bool may_have_value(const Job& job, const Assignment& assignment) {
  return may_precede(job.flow.visits(job.survey.assignments(assignment.variable)),
                     job.flow.visits(*assignment.statement)) ||
         std::ranges::any_of(assignment.statement->runs, [&](const project::Call* run) {
           return !job.value(*run, assignment.variable).empty();
         });
}

// Keeps the arguments where they are, with the lines and comments between them.
void join_in_place(Job& job, const Assignment& assignment) {
  const Statement& statement = *assignment.statement;
  const listfile::Span head{statement.arguments().front().span.begin,
                            statement.arguments()[assignment.first_value - 1].span.end};
  const bool appends = statement.name() != "set";
  job.editor.rename(statement, "string");
  job.editor.replace(
      statement, head,
      fmt::format(fmt::runtime(appends ? "JOIN \" \" {0} ${{{0}}}" : "JOIN \" \" {0}"),
                  assignment.twin()));
  for (const listfile::Argument* value : assignment.values) {
    const std::string flags = os::replace_all(as_arguments(flags_in(job, statement, {value})),
                                              assignment.self(), "${" + assignment.twin() + "}");
    if (flags != job.editor.written(statement, value->inside) || os::contains(flags, "${")) {
      job.editor.replace(statement, value->span, flags);
    }
  }
}

void convert(Job& job, const Assignment& assignment, const Statements& movable) {
  const Statement& statement = *assignment.statement;
  Flags flags = added_flags(job, assignment);
  Code code;
  if (os::has(movable, &statement)) {
    code.push_back(fmt::format("{}CMAKE_CUDA_ARCHITECTURES {})",
                               &statement == movable.front() ? "set(" : "list(APPEND ",
                               take_architectures(flags).value()));
  }
  const bool is_general = assignment.suffix().empty();
  if (has_movable_standard(job, statement)) {
    if (const auto standard = take_standard(flags)) {
      code.push_back(fmt::format("set(CMAKE_CUDA_STANDARD {})", *standard));
      job.flags_name_standard = true;
    }
  }

  // A configuration's variable starts out with CMake's flags, which stand for those of C++.
  const bool appends = !overwrites(statement) || !is_general;
  const bool holds_list = std::ranges::any_of(
      flags, [&](const std::string& flag) { return may_hold_list(job, statement, flag); });
  const bool has_several_lines =
      statement.file->line_of(statement.command->span.end - 1) != statement.command->line;
  const bool keeps_layout = code.empty() && has_several_lines && appends != overwrites(statement);
  const std::string twin = assignment.twin();
  if (keeps_layout || (code.empty() && has_several_lines && is_general)) {
    return join_in_place(job, assignment);
  }
  if (holds_list) {
    code.push_back(fmt::format("string(JOIN \" \" {} {}{})", twin,
                               appends ? "${" + twin + "} " : "", as_arguments(flags)));
  } else if (appends && !flags.empty()) {
    code.push_back(fmt::format("string(APPEND {} \" {}\")", twin, spaced(flags)));
  } else if (!appends && (!flags.empty() || may_have_value(job, assignment))) {
    code.push_back(fmt::format("set({} \"{}\")", twin, spaced(flags)));
  }
  job.editor.replace(statement, code);
}

// A configuration's variable may only be added to, and only once CMake has given it its default.
bool fits_configuration(const Job& job, const std::string& variable) {
  return std::ranges::none_of(job.survey.assignments(variable), [&](const Statement* statement) {
    const Visits& visits = job.flow.visits(*statement);
    return may_precede(visits, job.enabling.places) ||
           (overwrites(*statement) && may_have_value(job, Assignment(*statement)));
  });
}

// Whether each site is sure to see the value that its directory ends with.
bool is_final_at_each_site(const Job& job, const std::string& variable) {
  const Statements assignments = job.survey.assignments(variable);
  if (assignments.empty()) return true;
  if (!job.flow.knows(assignments) || !job.flow.knows(job.site_statements())) return false;
  const Visits sites = job.object_visits();
  return std::ranges::none_of(job.flow.visits(assignments), [&](const Visit* assignment) {
    return assignment->is_in_a_function() || std::ranges::any_of(sites, [&](const Visit* site) {
             return site->directory == assignment->directory && site->may_precede(*assignment);
           });
  });
}

}  // namespace

bool overwrites(const Statement& assignment) {
  return assignment.name() == "set" && !Assignment(assignment).repeats_itself();
}

bool flag_variables_can_be_converted(const Job& job) {
  for (const std::string& variable : job.survey.variables_starting_with(nvcc_flags)) {
    const auto is_its_variable = [&](const auto& name) { return variable == flags_variable(name); };
    if (variable != nvcc_flags && !variable.ends_with('_') &&
        std::ranges::none_of(job.configurations, is_its_variable)) {
      continue;
    }
    if (variable.ends_with('_') || !std::ranges::all_of(job.survey.uses(variable), is_plain) ||
        job.survey.is_in_a_template(variable) || !is_final_at_each_site(job, variable) ||
        (variable != nvcc_flags && !fits_configuration(job, variable))) {
      return false;
    }
    for (const project::Call* run : job.object_runs()) {
      const auto last = job.project.variables().at_end_of(*run->directory, variable);
      if (last.value_or(project::Value{}).text != job.value(*run, variable)) return false;
    }
  }
  return true;
}

void convert_flag_variables(Job& job) {
  const Statements movable = movable_architectures(job);
  if (!movable.empty()) job.flags_keep_architectures = false;
  std::vector<std::string> variables{std::string(nvcc_flags)};
  for (const std::string& name : job.configurations) variables.push_back(flags_variable(name));
  for (const std::string& variable : variables) {
    for (const Use& use : job.survey.uses(variable)) {
      if (use.kind == Use::Kind::assignment) {
        convert(job, Assignment(*use.statement), movable);
      } else if (os::is_one_of(use.statement->name(), {"message", "mark_as_advanced"})) {
        job.editor.rename_variable(use, "CMAKE_CUDA_FLAGS" + variable.substr(nvcc_flags.size()));
      }
    }
  }
}

}  // namespace cuweld::migrate
