// Translates cuda_compile() and cuda_wrap_srcs(), which return object files in a variable. After
// the migration, the variable holds the objects of an object library. Where that would compile a
// file twice, or lose the target's own settings, it holds the sources themselves.
#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/target_settings.h"
#include "os/text.h"
#include "project/paths.h"

namespace cuweld::migrate {
namespace {

// Whether the target also lists the macro's sources, or the macro skipped C++ files among them.
bool shares_sources_with_target(const CompileMacro& macro) {
  for (const project::Target* target : macro.targets) {
    for (const project::Source& source : target->sources) {
      if (source.listed.call && os::has(macro.compiles, source.compile)) return true;
    }
  }
  return std::ranges::any_of(macro.statement->runs, [&](const project::Call* run) {
    return std::ranges::any_of(run->words(), [&](const project::Word& word) {
      const std::filesystem::path file = project::resolved(word.text, run->directory->source());
      return os::is_one_of(file.extension().string(), {".c", ".cc", ".cpp", ".cxx"}) &&
             std::ranges::count(macro.compiles, file, &project::Compile::source) == 0;
    });
  });
}

// The statements that create the targets which use the macro's objects.
Statements consumers_of(const Context& ctx, const CompileMacro& macro) {
  Statements consumers;
  for (const project::Target* target : macro.targets) {
    const Statement* statement = ctx.index.statement_of(*target->created_by);
    if (statement && !os::has(consumers, statement)) consumers.push_back(statement);
  }
  for (const Statement* other : ctx.index.calls_to({"add_executable", "add_library"})) {
    if (!other->ran() && macro.target && other->text(0) == macro.target->text &&
        other->has("${" + macro.result->text + "}") && !other->excludes(*macro.statement)) {
      consumers.push_back(other);
    }
  }
  return consumers;
}

// The flags are now read when the target is created, which is later than FindCUDA read them.
void reject_changes_between(Context& ctx, const Statement& macro, const Statement& consumer) {
  for (const std::string& variable :
       concat({{"CUDA_SEPARABLE_COMPILATION", "CUDA_PROPAGATE_HOST_FLAGS"},
               ctx.index.variables_starting_with(nvcc_flags),
               ctx.index.variables_starting_with("CMAKE_CXX_FLAGS")})) {
    for (const Statement* change : ctx.index.assignments(variable)) {
      if (!change->ran() && change->file == macro.file && change->file == consumer.file &&
          macro.command < change->command && change->command < consumer.command) {
        ctx.editor.cannot_translate(*change, "this would now reach the CUDA files compiled above",
                                    "move it below the target that takes them, and migrate again");
      }
    }
  }
}

// cuda_compile() uses the definitions that the directory has so far, but a target gets them all.
void reject_later_definitions(Context& ctx, const Statement& macro) {
  for (const Statement* later :
       ctx.index.calls_to({"add_definitions", "add_compile_definitions"})) {
    if (later->ran() && macro.ran()) continue;  // The proof covers this.
    if (!may_precede_in_directory(ctx.flow.nodes(macro), ctx.flow.nodes(*later))) continue;
    ctx.editor.cannot_translate(
        *later, "this would now reach the files of an earlier cuda_compile()",
        "give it to its targets with target_compile_definitions(), and migrate again");
  }
}

// Replaces the macro with `code`, and gives its settings to the targets that now get its sources.
void pass_sources_to_consumers(Context& ctx, const CompileMacro& macro, const Code& code) {
  const Statement& statement = *macro.statement;
  std::map<const Statement*, Code> settings;
  for (const Statement* consumer : consumers_of(ctx, macro)) {
    if (consumer->name().starts_with("cuda_add_") && macro.options.empty()) continue;
    reject_changes_between(ctx, statement, *consumer);
    settings[consumer] =
        target_settings(ctx, macro, ctx.editor.text(*consumer, consumer->arguments()[0]));
  }
  if (!statement.ran() && settings.empty() && (!macro.options.empty() || !ctx.flag_list.empty())) {
    ctx.editor.cannot_translate(statement, "the target of these files is not known",
                                "give it their flags with target_compile_options()");
  }
  ctx.editor.replace(statement, code);
  for (const auto& [consumer, lines] : settings) ctx.editor.insert_after(*consumer, lines);
}

// Whether a target named after the macro's result variable would be the only one of that name.
bool is_unique_name(const Context& ctx, const CompileMacro& macro, const std::string& name) {
  const Statement* loop_or_function = macro.statement->opener;
  while (loop_or_function && loop_or_function->name() == "if") {
    loop_or_function = loop_or_function->opener;
  }
  return !loop_or_function && macro.statement->runs.size() <= 1 && !os::contains(name, "$") &&
         !ctx.project.target(name) && std::ranges::none_of(ctx.macros, [&](const auto& other) {
           return &other != &macro && other.result && other.result->text == macro.result->text;
         });
}

// Appends the object library to `code`, and returns its name.
std::string add_object_library(const Context& ctx, const CompileMacro& macro,
                               const std::string& sources, Code& code) {
  const Statement& statement = *macro.statement;
  std::string name = os::lower_case(macro.result->text) + "_objects";
  if (!is_unique_name(ctx, macro, name)) {
    const Flags key{"${CMAKE_CURRENT_BINARY_DIR}", os::replace_all(sources, "\"", "")};
    code.push_back("string(MD5 cuda_id \"" + join(concat({key, options_of(ctx, macro, "")})) +
                   "\")");
    name = "cuda_objects_${cuda_id}";
  }
  const bool was_built =
      !statement.ran() || std::ranges::any_of(macro.compiles, &project::Compile::made);
  code.push_back(fmt::format("add_library({} OBJECT {}{})", name,
                             was_built ? "" : "EXCLUDE_FROM_ALL ", sources));
  const bool is_shared =
      statement.has("SHARED") || std::ranges::any_of(statement.runs, [](auto* run) {
        return os::has(run->arguments, "SHARED") || os::has(run->arguments, "MODULE");
      });
  append(code, target_settings(ctx, macro, name,
                               is_shared ? Code{"POSITION_INDEPENDENT_CODE ON"} : Code{}));
  return name;
}

}  // namespace

void translate_cuda_compile(Context& ctx, const CompileMacro& macro) {
  const Statement& statement = *macro.statement;
  const bool is_wrap_srcs = macro.kind == CompileMacro::Kind::wrap_srcs;
  if (!is_wrap_srcs) reject_later_definitions(ctx, statement);
  Code code;
  const std::string sources = sources_of(ctx, macro, code);
  append(code, concat({set_source_languages(ctx, sources), count_call(ctx, macro)}));
  const std::string result = ctx.editor.text(statement, *macro.result);
  if (is_wrap_srcs || shares_sources_with_target(macro)) {
    code.push_back(fmt::format("set({} {})", result, sources));
    return pass_sources_to_consumers(ctx, macro, code);
  }
  const std::string library = add_object_library(ctx, macro, sources, code);
  code.push_back(fmt::format("set({} $<TARGET_OBJECTS:{}>)", result, library));
  ctx.editor.replace(statement, code);
}

}  // namespace cuweld::migrate
