// Projects that have tried native CUDA before, or copied from one that uses it, hold settings and
// source files that did nothing under FindCUDA.
#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/properties.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

constexpr std::string_view never_counted = "FindCUDA ignored this, so it is taken out";

void comment_out(Job& job, const Statement& statement) {
  const listfile::Span span = statement.command->span;
  job.editor.replace(statement, span,
                     "# " + os::replace_all(std::string(statement.file->text(span)), "\n", "\n# "));
  job.editor.note(statement, std::string(never_counted));
}

// One that the project reads for its own ends gets a name that CMake does not.
void silence_variable(Job& job, const std::string& variable) {
  const Statements assignments = job.survey.assignments(variable);
  const bool is_read = std::ranges::any_of(job.survey.uses(variable), [&](const Use& use) {
    return use.kind == Use::Kind::reference && use.statement->name() != "message" &&
           !os::has(assignments, use.statement);
  });
  for (const Use& use : job.survey.uses(variable)) {
    if (is_read && !assignments.empty() && !job.may_compile_natively()) {
      job.editor.rename_variable(use, "PROJECT" + variable.substr(variable.find('_')));
    } else if (use.kind == Use::Kind::assignment &&
               (use.statement->ran() || !job.may_compile_natively())) {
      comment_out(job, *use.statement);
    }
  }
}

void silence_settings(Job& job) {
  for (const std::string& variable : job.survey.variables_starting_with("CMAKE_CUDA_")) {
    const bool is_setting = os::starts_with_one_of(
        variable.substr(11), {"FLAGS", "ARCHITECTURES", "STANDARD", "SEPARABLE_COMPILATION",
                              "RESOLVE_DEVICE_SYMBOLS", "RUNTIME_LIBRARY", "VISIBILITY_PRESET"});
    // Each target gets architectures and a standard of its own.
    if (!is_setting || job.has_native_compiles() ||
        os::is_one_of(variable, {"CMAKE_CUDA_ARCHITECTURES", "CMAKE_CUDA_STANDARD"})) {
      continue;
    }
    silence_variable(job, variable);
  }
  for (const char* name :
       {"CUDA_ARCHITECTURES", "CUDA_RESOLVE_DEVICE_SYMBOLS", "CUDA_RUNTIME_LIBRARY",
        "CUDA_SEPARABLE_COMPILATION", "CUDA_STANDARD", "CUDA_VISIBILITY_PRESET"}) {
    for (const PropertySetting& setting : settings_of_converted_targets(job, name)) {
      remove_setting(job, setting);
      job.editor.note(*setting.statement, std::string(never_counted));
    }
  }
}

// Options for the CUDA language, and the compile settings of .cu files.
void silence_options(Job& job) {
  for (const Statement* statement :
       job.survey.named({"add_compile_options", "target_compile_options"})) {
    for (const listfile::Argument& option : statement->arguments()) {
      const bool is_whole =
          std::ranges::count(option.text, '<') == std::ranges::count(option.text, '>');
      if (!option.text.starts_with("$<$<COMPILE_LANGUAGE:CUDA>:") || !is_whole ||
          statement->has("PUBLIC") || statement->has("INTERFACE")) {
        continue;
      }
      job.editor.remove(*statement, option);
      job.editor.note(*statement, std::string(never_counted));
    }
  }
  for (const Statement* statement : job.survey.named({"set_source_files_properties"})) {
    std::size_t files = 0;
    while (statement->text(files).ends_with(".cu")) ++files;
    if (statement->text(files) == "PROPERTIES" && statement->arguments().size() == files + 3 &&
        os::starts_with_one_of(statement->text(files + 1), {"COMPILE_", "INCLUDE_DIRECTORIES"})) {
      comment_out(job, *statement);
    }
  }
}

void mark_as_headers(Job& job, const Statement& statement, const Code& files) {
  if (files.empty()) return;
  job.editor.insert_after(
      statement, {fmt::format("set_source_files_properties({} PROPERTIES HEADER_FILE_ONLY ON)",
                              fmt::join(files, " "))});
}

// A .cu file in a plain target was only there to be seen in an editor.
void keep_files_uncompiled(Job& job) {
  const auto is_compiled_in = [&](const std::filesystem::path& file,
                                  const project::Directory& directory) {
    return std::ranges::any_of(job.project.compiles(), [&](const project::Compile& compile) {
      return compile.source == file && compile.by_findcuda && compile.output.extension() == ".o" &&
             compile.custom && compile.custom->directory == &directory;
    });
  };
  for (const project::Target* target : job.project.targets()) {
    const Statement* statement = job.survey.statement_of(*target->created_by);
    if (!statement || job.project.enabled_by(target->directory(), "CUDA")) continue;
    Code files;
    for (const project::Source& source : target->sources) {
      const auto properties = job.project.source_properties().find(source.path);
      const bool is_header = properties != job.project.source_properties().end() &&
                             properties->second.contains("HEADER_FILE_ONLY");
      if (source.path.extension() != ".cu" || source.compile || is_header ||
          is_compiled_in(source.path, target->directory())) {
        continue;
      }
      files.push_back(
          listfile::literal(source.path.lexically_relative(target->directory().source()).string()));
    }
    mark_as_headers(job, *statement, files);
  }
}

// The same for the files that a branch which did not run spells out.
void keep_files_uncompiled_elsewhere(Job& job) {
  const Statements sites = job.site_statements();
  const Visits loads = job.flow.visits(job.survey.loads());
  for (const Statement* statement :
       job.survey.named({"add_executable", "add_library", "target_sources"})) {
    const Visits& visits = job.flow.visits(*statement);
    const bool has_language = may_precede(loads, visits) || may_precede(visits, loads);
    if (statement->ran() || !has_language) continue;
    Code files;
    for (const listfile::Argument& file : statement->arguments()) {
      const auto compiles_it = [&](const Statement* site) {
        return site->has(file.text) && !site->excludes(*statement);
      };
      if (file.text.ends_with(".cu") && std::ranges::none_of(sites, compiles_it)) {
        files.push_back(job.editor.written(*statement, file));
      }
    }
    mark_as_headers(job, *statement, files);
  }
}

}  // namespace

void keep_dormant(Job& job) {
  if (!job.compiles_objects()) return;
  if (job.choices.silence_dormant_settings || !job.may_compile_natively()) silence_settings(job);
  keep_files_uncompiled(job);
  if (job.may_compile_natively()) return;
  silence_options(job);
  keep_files_uncompiled_elsewhere(job);
}

}  // namespace cuweld::migrate
