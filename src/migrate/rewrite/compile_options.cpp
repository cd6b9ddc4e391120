// FindCUDA never passed add_compile_options(), COMPILE_FLAGS and the like to nvcc, but CMake's CUDA
// language does. So those that may reach a CUDA file are restricted to the other languages.
#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/target_properties.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

std::string for_host_languages(const Context& ctx, const std::string& options) {
  const auto is_other = [](std::string_view language) {
    return os::starts_with_one_of(language, {"ASM", "Fortran", "OBJC", "HIP", "ISPC", "Swift"});
  };
  const bool has_others =
      ctx.index.may_enable(is_other) ||
      std::ranges::any_of(ctx.project.compiles(), is_other, &project::Compile::language);
  return fmt::format("\"$<{}:{}>\"",
                     has_others ? "$<NOT:$<COMPILE_LANGUAGE:CUDA>>" : "$<COMPILE_LANGUAGE:C,CXX>",
                     options);
}

std::string join_unquoted(const Context& ctx, const Statement& statement,
                          const Arguments& arguments, std::string_view separator) {
  Code texts;
  for (const auto* each : arguments) texts.push_back(ctx.editor.text(statement, each->inside));
  return join(texts, separator);
}

// Whether a command that applies to a whole directory may affect a compile macro's files.
bool may_reach_macro(const Context& ctx, const Statement& statement) {
  const FlowNodes& nodes = ctx.flow.nodes(statement);
  if (nodes.empty()) return statement.ran() && ctx.makes_objects;
  if (!ctx.flow.reaches_all(ctx.macro_statements)) return true;
  return std::ranges::any_of(nodes, [&](const FlowNode* node) {
    return std::ranges::any_of(ctx.object_nodes, [&](const FlowNode* macro) {
      return macro->is_in_or_below(node->directory) &&
             (node->may_precede(*macro) || macro->may_precede(*node));
    });
  });
}

// Whether a target_compile_options() may affect a migrated target in an untraced configuration,
// either as a usage requirement or because a variable holds the target's name.
bool may_reach_migrated_target(const Context& ctx, const Statement& statement) {
  const Statements& macros = ctx.macro_statements;
  const auto has_variable_name = [](auto* each) { return os::contains(each->text(0), "$"); };
  const bool is_exported = statement.has("PUBLIC") || statement.has("INTERFACE");
  const Statements links =
      is_exported ? ctx.index.calls_to({"target_link_libraries"}) : Statements{};
  return (is_exported || has_variable_name(&statement) ||
          std::ranges::any_of(macros, has_variable_name)) &&
         !std::ranges::all_of(concat({{&statement}, macros, links}), &Statement::ran) &&
         !std::ranges::all_of(macros, [&](auto* macro) { return statement.excludes(*macro); }) &&
         !ctx.has_native_compiles;
}

// Neighbouring options on one line share one generator expression.
void restrict_options(Context& ctx, const Statement& statement, std::size_t first) {
  Arguments group;
  const auto flush = [&] {
    if (group.empty()) return;
    ctx.editor.replace(statement, {group.front()->span.begin, group.back()->span.end},
                       for_host_languages(ctx, join_unquoted(ctx, statement, group, ";")));
    group.clear();
  };
  const auto line_of = [&](const auto* each) { return statement.file->line_of(each->span.begin); };
  for (const listfile::Argument* argument : statement.arguments_from(first)) {
    const bool stays =
        os::contains(argument->text + join(statement.values_of(*argument)), "$<COMPILE_LANG") ||
        argument->kind == listfile::TokenKind::bracketed ||
        os::is_one_of(argument->text, {"BEFORE", "PRIVATE", "PUBLIC", "INTERFACE"});
    if (stays || (!group.empty() && line_of(group.back()) != line_of(argument))) flush();
    if (!stays) group.push_back(argument);
  }
  flush();
}

// Whether add_definitions() records the flag as a definition, in which case FindCUDA passed it on.
bool is_definition_flag(std::string_view flag) {
  const std::string_view name = flag.substr(0, flag.find('='));
  return os::starts_with_one_of(name, {"-D", "/D"}) &&
         std::ranges::all_of(name.substr(2), os::is_name_character);
}

// Setting COMPILE_OPTIONS replaces what add_compile_options() gave, but not add_definitions().
void reject_later_overwrites(Context& ctx, const Statement& statement) {
  for (const Statement* later : ctx.index.calls_to({"set_target_properties", "set_property"})) {
    if (later->has("COMPILE_OPTIONS") && !later->has("APPEND") && !later->has("SOURCE") &&
        (!later->ran() || !statement.ran()) &&
        may_precede(ctx.flow.nodes(statement), ctx.flow.nodes(*later))) {
      ctx.editor.cannot_translate(*later, "this would now drop the flags of an add_definitions()",
                                  "use target_compile_options(), and migrate again");
    }
  }
}

// add_definitions() takes no generator expressions, so its other flags move to a new command.
void move_to_compile_options(Context& ctx, const Statement& statement) {
  Arguments moved = statement.arguments_from(0);
  std::erase_if(moved, [&](const listfile::Argument* argument) {
    const std::vector<std::string> flags = statement.values_of(*argument);
    return flags.empty() || std::ranges::any_of(flags, is_definition_flag) ||
           (!statement.ran() && os::contains(argument->text, "${"));
  });
  if (moved.empty()) return;
  reject_later_overwrites(ctx, statement);
  const std::string flags = join_unquoted(ctx, statement, moved, " ");
  const bool is_one_word = flags.find_first_of(" $") == std::string::npos;
  const std::string option = for_host_languages(ctx, is_one_word ? flags : "SHELL:" + flags);
  Code code{"add_compile_options(" + option + ")"};
  // Unlike add_definitions(), that does not apply to the targets which already exist.
  const Statements targets = ctx.index.calls_to(
      {"add_executable", "add_library", "cuda_add_executable", "cuda_add_library"});
  if (may_precede_in_directory(ctx.flow.nodes(targets), ctx.flow.nodes(statement))) {
    append(code, {"get_directory_property(earlier_targets BUILDSYSTEM_TARGETS)",
                  "set_property(TARGET ${earlier_targets} APPEND PROPERTY COMPILE_OPTIONS " +
                      option + ")"});
  }
  if (moved.size() == statement.arguments().size()) return ctx.editor.replace(statement, code);
  for (const listfile::Argument* argument : moved) ctx.editor.remove(statement, *argument);
  ctx.editor.insert_after(statement, code);
}

// A statement that overwrites COMPILE_OPTIONS must keep the options that the migration adds.
void restrict_options_property(Context& ctx, const PropertySetting& setting) {
  const Statement& statement = *setting.statement;
  if (setting.values.empty()) return;
  std::string value = join_unquoted(ctx, statement, setting.values, ";");
  value =
      os::contains(value, "$<COMPILE_LANG") ? '"' + value + '"' : for_host_languages(ctx, value);
  if (!statement.text(2).starts_with("APPEND")) {
    ctx.editor.insert_before(
        statement, {fmt::format("get_property(cuda_options TARGET {} PROPERTY COMPILE_OPTIONS)",
                                ctx.editor.text(statement, *setting.target))});
    value.insert(value.size() - 1, ";$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>");
  }
  ctx.editor.replace(statement,
                     {setting.values.front()->span.begin, setting.values.back()->span.end}, value);
}

// The statements whose options already reach a native CUDA file. They must stay as they are.
std::set<const Statement*> option_sources_of_native_files(const Context& ctx) {
  std::set<const Statement*> sources;
  for (const project::Compile& compile : ctx.project.compiles()) {
    if (!is_native_cuda(compile)) continue;
    for (const project::Word& word : ctx.project.flag_words(compile)) {
      if (word.call) sources.insert(ctx.index.statement_of(*word.call));
    }
  }
  return sources;
}

// This includes the usage requirements of the libraries that those targets link.
std::set<const Statement*> option_sources_of_migrated_targets(const Context& ctx) {
  std::set<const Statement*> sources;
  for (const CompileMacro& macro : ctx.macros) {
    if (macro.compiles.empty()) continue;
    for (const project::Target* target : macro.targets) {
      for (const project::Word& word : ctx.project.flag_words(*target, "CUDA")) {
        if (word.call && word.call->own()) sources.insert(ctx.index.statement_of(*word.call));
      }
    }
  }
  return sources;
}

}  // namespace

void restrict_compile_options(Context& ctx) {
  const std::set<const Statement*> for_native_files = option_sources_of_native_files(ctx);
  const std::set<const Statement*> for_migrated = option_sources_of_migrated_targets(ctx);
  for (const Statement* statement :
       ctx.index.calls_to({"add_compile_options", "add_definitions", "target_compile_options"})) {
    if (for_native_files.contains(statement)) continue;
    if (statement->name() == "target_compile_options") {
      if (for_migrated.contains(statement) || names_migrated_target(ctx, *statement, 0) ||
          may_reach_migrated_target(ctx, *statement)) {
        restrict_options(ctx, *statement, 1);
      }
    } else if (may_reach_macro(ctx, *statement)) {
      statement->name() == "add_definitions" ? move_to_compile_options(ctx, *statement)
                                             : restrict_options(ctx, *statement, 0);
    }
  }
  for (const PropertySetting& setting : find_property_settings(ctx, "COMPILE_OPTIONS")) {
    restrict_options_property(ctx, setting);
  }
  for (const PropertySetting& setting : find_property_settings(ctx, "COMPILE_FLAGS")) {
    const Statement& statement = *setting.statement;
    const Code code{fmt::format(
        "target_compile_options({} PRIVATE {})", ctx.editor.text(statement, *setting.target),
        for_host_languages(ctx, "SHELL:" + join_unquoted(ctx, statement, setting.values, " ")))};
    remove_property_setting(ctx, setting);
    ctx.editor.insert_after(statement, code);
  }
}

}  // namespace cuweld::migrate
