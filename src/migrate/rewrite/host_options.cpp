#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/properties.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

std::string for_host_languages(const Job& job, const std::string& options) {
  const auto is_another = [](std::string_view language) {
    return os::starts_with_one_of(language, {"ASM", "Fortran", "OBJC", "HIP", "ISPC", "Swift"});
  };
  const bool has_others =
      job.survey.may_enable(is_another) ||
      std::ranges::any_of(job.project.compiles(), is_another, &project::Compile::language);
  return fmt::format("\"$<{}:{}>\"",
                     has_others ? "$<NOT:$<COMPILE_LANGUAGE:CUDA>>" : "$<COMPILE_LANGUAGE:C,CXX>",
                     options);
}

// The text of arguments, to go between quotes.
std::string pasted(const Job& job, const Statement& statement, const Arguments& arguments,
                   std::string_view separator) {
  Code texts;
  for (const listfile::Argument* argument : arguments) {
    texts.push_back(job.editor.written(statement, argument->inside));
  }
  return fmt::format("{}", fmt::join(texts, separator));
}

// Whether a command for a directory may reach a site's files.
bool reaches_a_site(const Job& job, const Statement& statement) {
  if (!job.flow.knows({&statement})) return statement.ran() && job.compiles_objects();
  if (!job.flow.knows(job.site_statements())) return true;
  const Visits sites = job.object_visits();
  return std::ranges::any_of(job.flow.visits(statement), [&](const Visit* visit) {
    return std::ranges::any_of(sites, [&](const Visit* site) {
      return site->is_below(visit->directory) &&
             (visit->may_precede(*site) || site->may_precede(*visit));
    });
  });
}

// Whether another configuration may take a target's options to a converted target: by a link, or by
// a name that a variable hides.
bool may_reach_converted_target(const Job& job, const Statement& statement) {
  const auto has_run = [](const Statement* each) { return each->ran(); };
  const Statements sites = job.site_statements();
  const bool is_exported = statement.has("PUBLIC") || statement.has("INTERFACE");
  const bool is_hidden =
      os::contains(statement.text(0), "$") || std::ranges::any_of(sites, [](const Statement* site) {
        return os::contains(site->text(0), "$");
      });
  const bool has_other_ways =
      !statement.ran() || !std::ranges::all_of(sites, has_run) ||
      (is_exported && !std::ranges::all_of(job.survey.named({"target_link_libraries"}), has_run));
  const bool is_without_cuda =
      std::ranges::all_of(sites, [&](const Statement* site) { return statement.excludes(*site); });
  return (is_exported || is_hidden) && has_other_ways && !is_without_cuda &&
         !job.has_native_compiles();
}

// Whether the directory may have targets by the time of a statement.
bool may_follow_targets(const Job& job, const Statement& statement) {
  const Visits targets = job.flow.visits(job.survey.named(
      {"add_executable", "add_library", "cuda_add_executable", "cuda_add_library"}));
  return std::ranges::any_of(job.flow.visits(statement), [&](const Visit* visit) {
    return std::ranges::any_of(targets, [&](const Visit* target) {
      return target->directory == visit->directory && target->may_precede(*visit);
    });
  });
}

// Those that a native CUDA file already gets have to stay as they are.
std::set<const Statement*> givers_to_native_files(const Job& job) {
  std::set<const Statement*> givers;
  for (const project::Compile& compile : job.project.compiles()) {
    if (!compile.is_cuda() || compile.custom) continue;
    for (const project::Word& word : job.project.flag_words(compile)) {
      if (word.call) givers.insert(job.survey.statement_of(*word.call));
    }
  }
  return givers;
}

// Options that stand side by side on a line share one condition.
void guard_options(Job& job, const Statement& statement, std::size_t first) {
  Arguments run;
  const auto flush = [&] {
    if (run.empty()) return;
    job.editor.replace(statement, {run.front()->span.begin, run.back()->span.end},
                       for_host_languages(job, pasted(job, statement, run, ";")));
    run.clear();
  };
  for (std::size_t i = first; i < statement.arguments().size(); ++i) {
    const listfile::Argument& argument = statement.arguments()[i];
    const bool is_guarded = std::ranges::any_of(statement.runs, [&](const project::Call* call) {
      return os::contains(call->arguments[i], "$<COMPILE_LANG");
    });
    const bool stays = is_guarded || os::contains(argument.text, "$<COMPILE_LANG") ||
                       argument.kind == listfile::TokenKind::bracketed ||
                       os::is_one_of(argument.text, {"BEFORE", "PRIVATE", "PUBLIC", "INTERFACE"});
    const auto line_of = [&](const auto* each) {
      return statement.file->line_of(each->span.begin);
    };
    if (stays || (!run.empty() && line_of(run.back()) != line_of(&argument))) flush();
    if (!stays) run.push_back(&argument);
  }
  flush();
}

// CMake's own test of what add_definitions() takes for a definition, which FindCUDA then saw.
bool is_definition_flag(std::string_view flag) {
  const std::string_view name = flag.substr(0, flag.find('='));
  return os::starts_with_one_of(name, {"-D", "/D"}) &&
         std::ranges::all_of(name.substr(2), os::is_name_character);
}

bool holds_other_flags(const Statement& statement, std::size_t index) {
  if (!statement.ran()) {
    return !os::contains(statement.text(index), "${") && !is_definition_flag(statement.text(index));
  }
  std::vector<std::string> flags;
  for (const project::Call* run : statement.runs)
    append(flags, project::split_list(run->arguments[index]));
  return !flags.empty() && std::ranges::none_of(flags, is_definition_flag);
}

// What add_definitions() gave was out of the reach of a later COMPILE_OPTIONS.
void refuse_later_overwrites(Job& job, const Statement& statement) {
  for (const Statement* later : job.survey.named({"set_target_properties", "set_property"})) {
    if (later->has("COMPILE_OPTIONS") && !later->has("APPEND") && !later->has("SOURCE") &&
        (!later->ran() || !statement.ran()) &&
        may_precede(job.flow.visits(statement), job.flow.visits(*later))) {
      job.editor.cannot_translate(*later, "this would now drop the flags of an add_definitions()",
                                  "use target_compile_options(), and migrate again");
    }
  }
}

// add_definitions() knows no generator expressions.
void move_to_options(Job& job, const Statement& statement) {
  Arguments moved;
  for (const listfile::Argument& argument : statement.arguments()) {
    if (holds_other_flags(statement, statement.index_of(argument))) moved.push_back(&argument);
  }
  if (moved.empty()) return;
  refuse_later_overwrites(job, statement);
  const std::string flags = pasted(job, statement, moved, " ");
  const bool is_one_word = flags.find_first_of(" $") == std::string::npos;
  const std::string option = for_host_languages(job, is_one_word ? flags : "SHELL:" + flags);
  Code code{fmt::format("add_compile_options({})", option)};
  // Unlike add_definitions(), that leaves out the targets that are there already.
  if (may_follow_targets(job, statement)) {
    append(code, {"get_directory_property(earlier_targets BUILDSYSTEM_TARGETS)",
                  fmt::format("set_property(TARGET ${{earlier_targets}} APPEND PROPERTY "
                              "COMPILE_OPTIONS {})",
                              option)});
  }
  if (moved.size() == statement.arguments().size()) return job.editor.replace(statement, code);
  for (const listfile::Argument* argument : moved) job.editor.remove(statement, *argument);
  job.editor.insert_after(statement, code);
}

// The statements whose options reach a converted target from a library that it links.
std::set<const Statement*> givers_to_converted_targets(const Job& job) {
  std::set<const Statement*> givers;
  for (const Site& site : job.sites) {
    for (const project::Target* target :
         site.compiles.empty() ? decltype(site.targets){} : site.targets) {
      for (const project::Word& word : job.project.flag_words(*target, "CUDA")) {
        if (word.call && word.call->own()) givers.insert(job.survey.statement_of(*word.call));
      }
    }
  }
  return givers;
}

// To set COMPILE_OPTIONS outright must not take from CUDA files what they have been given.
void guard_property(Job& job, const PropertySetting& setting) {
  const Statement& statement = *setting.statement;
  if (setting.values.empty()) return;
  std::string value = pasted(job, statement, setting.values, ";");
  value =
      os::contains(value, "$<COMPILE_LANG") ? '"' + value + '"' : for_host_languages(job, value);
  if (!statement.text(2).starts_with("APPEND")) {
    job.editor.insert_before(
        statement, {fmt::format("get_property(cuda_options TARGET {} PROPERTY COMPILE_OPTIONS)",
                                job.editor.written(statement, *setting.target))});
    value.insert(value.size() - 1, ";$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>");
  }
  job.editor.replace(statement,
                     {setting.values.front()->span.begin, setting.values.back()->span.end}, value);
}

}  // namespace

void guard_host_options(Job& job) {
  const std::set<const Statement*> needed = givers_to_native_files(job);
  const std::set<const Statement*> givers = givers_to_converted_targets(job);
  for (const Statement* statement :
       job.survey.named({"add_compile_options", "add_definitions", "target_compile_options"})) {
    if (needed.contains(statement)) continue;
    if (statement->name() == "target_compile_options") {
      if (givers.contains(statement) || names_converted_target(job, *statement, 0) ||
          may_reach_converted_target(job, *statement)) {
        guard_options(job, *statement, 1);
      }
    } else if (reaches_a_site(job, *statement)) {
      statement->name() == "add_definitions" ? move_to_options(job, *statement)
                                             : guard_options(job, *statement, 0);
    }
  }
  for (const PropertySetting& setting : settings_of_converted_targets(job, "COMPILE_OPTIONS")) {
    guard_property(job, setting);
  }
  for (const PropertySetting& setting : settings_of_converted_targets(job, "COMPILE_FLAGS")) {
    const Statement& statement = *setting.statement;
    const Code code{fmt::format(
        "target_compile_options({} PRIVATE {})", job.editor.written(statement, *setting.target),
        for_host_languages(job, "SHELL:" + pasted(job, statement, setting.values, " ")))};
    remove_setting(job, setting);
    job.editor.insert_after(statement, code);
  }
}

}  // namespace cuweld::migrate
