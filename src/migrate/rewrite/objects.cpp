// cuda_compile() and cuda_wrap_srcs() leave object files in a variable. It comes to hold the
// objects of an object library or, where that would compile a file twice, the sources themselves.
#include <fmt/format.h>

#include "migrate/rewrite/modules.h"
#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/target_code.h"
#include "os/text.h"
#include "project/paths.h"

namespace cuweld::migrate {
namespace {

// Whether the target lists the sources too, or FindCUDA passed over C++ files among them.
bool shares_sources_with_target(const Site& site) {
  for (const project::Target* target : site.targets) {
    for (const project::Source& source : target->sources) {
      if (source.listed.call && os::has(site.compiles, source.compile)) return true;
    }
  }
  return std::ranges::any_of(site.statement->runs, [&](const project::Call* run) {
    return std::ranges::any_of(run->words(), [&](const project::Word& word) {
      const std::filesystem::path file = project::resolved(word.text, run->directory->source());
      return os::is_one_of(file.extension().string(), {".c", ".cc", ".cpp", ".cxx"}) &&
             std::ranges::count(site.compiles, file, &project::Compile::source) == 0;
    });
  });
}

// The statements that make the targets which take a site's objects.
Statements declarations_of(const Job& job, const Site& site) {
  Statements declarations;
  for (const project::Target* target : site.targets) {
    const Statement* declaration = job.survey.statement_of(*target->created_by);
    if (declaration && !os::has(declarations, declaration)) declarations.push_back(declaration);
  }
  for (const Statement* other : job.survey.named({"add_executable", "add_library"})) {
    if (!other->ran() && site.target && other->text(0) == site.target->text &&
        other->has("${" + site.result->text + "}") && !other->excludes(*site.statement)) {
      declarations.push_back(other);
    }
  }
  return declarations;
}

// The target reads the flags as it is made, which is later than FindCUDA read them.
void refuse_changes_between(Job& job, const Site& site, const Statement& declaration) {
  std::vector<std::string> variables{"CUDA_SEPARABLE_COMPILATION", "CUDA_PROPAGATE_HOST_FLAGS"};
  append(variables, job.survey.variables_starting_with("CUDA_NVCC_FLAGS"));
  append(variables, job.survey.variables_starting_with("CMAKE_CXX_FLAGS"));
  for (const std::string& variable : variables) {
    for (const Statement* change : job.survey.assignments(variable)) {
      if (change->ran() || change->file != declaration.file ||
          change->file != site.statement->file || change->command < site.statement->command ||
          change->command > declaration.command) {
        continue;
      }
      job.editor.cannot_translate(*change, "this would now reach the CUDA files compiled above",
                                  "move it below the target that takes them, and migrate again");
    }
  }
}

// cuda_compile() takes the definitions that the directory has so far, and a target takes them all.
void refuse_later_definitions(Job& job, const Site& site) {
  for (const Statement* later : job.survey.named({"add_definitions", "add_compile_definitions"})) {
    const auto follows = [&](const Visit* visit) {
      return std::ranges::any_of(job.flow.visits(*site.statement), [&](const Visit* compile) {
        return compile->directory == visit->directory && compile->may_precede(*visit);
      });
    };
    const bool is_traced = later->ran() && site.statement->ran();
    if (is_traced || std::ranges::none_of(job.flow.visits(*later), follows)) continue;
    job.editor.cannot_translate(
        *later, "this would now reach the files of an earlier cuda_compile()",
        "give it to its targets with target_compile_definitions(), and migrate again");
  }
}

void hand_over_sources(Job& job, const Site& site) {
  const Statement& statement = *site.statement;
  Code code;
  const std::string sources = sources_of(job, site, code);
  append(code, source_languages(job, sources));
  append(code, count_call(job, site));
  std::map<const Statement*, Code> settings;
  for (const Statement* declaration : declarations_of(job, site)) {
    const bool is_site = declaration->name().starts_with("cuda_add_");
    if (is_site && site.options.empty()) continue;
    refuse_changes_between(job, site, *declaration);
    settings[declaration] =
        target_settings(job, site, job.editor.written(*declaration, declaration->arguments()[0]));
  }
  if (!statement.ran() && settings.empty() && (!site.options.empty() || !job.flag_list.empty())) {
    job.editor.cannot_translate(statement, "the target of these files is not known",
                                "give it their flags with target_compile_options()");
  }
  code.push_back(fmt::format("set({} {})", job.editor.written(statement, *site.result), sources));
  job.editor.replace(statement, code);
  for (const auto& [declaration, lines] : settings) job.editor.insert_after(*declaration, lines);
}

// A name that no other run and no other site gives. `code` gains what has to come before.
std::string object_library_name(const Job& job, const Site& site, const std::string& sources,
                                Code& code) {
  std::string name = os::lower_case(site.result->text) + "_objects";
  const bool is_shared_name = std::ranges::any_of(job.sites, [&](const Site& other) {
    return &other != &site && other.result && other.result->text == site.result->text;
  });
  const bool may_repeat = site.statement->runs.size() > 1 || [&] {
    const Statement* block = site.statement->opener;
    while (block && block->name() == "if") block = block->opener;
    return block != nullptr;
  }();
  if (!is_shared_name && !may_repeat && !os::contains(name, "$") && !job.project.target(name))
    return name;
  Flags key{"${CMAKE_CURRENT_BINARY_DIR}", os::replace_all(sources, "\"", "")};
  append(key, options_of(job, site, ""));
  code.push_back(fmt::format("string(MD5 cuda_id \"{}\")", spaced(key)));
  return "cuda_objects_${cuda_id}";
}

void make_object_library(Job& job, const Site& site) {
  const Statement& statement = *site.statement;
  Code code;
  const std::string sources = sources_of(job, site, code);
  append(code, source_languages(job, sources));
  append(code, count_call(job, site));
  const std::string name = object_library_name(job, site, sources, code);
  const bool was_built =
      !statement.ran() || std::ranges::any_of(site.compiles, &project::Compile::made);
  code.push_back(fmt::format("add_library({} OBJECT {}{})", name,
                             was_built ? "" : "EXCLUDE_FROM_ALL ", sources));
  const bool is_for_shared_library =
      std::ranges::any_of(statement.runs,
                          [](const auto* run) {
                            return os::has(run->arguments, "SHARED") ||
                                   os::has(run->arguments, "MODULE");
                          }) ||
      statement.has("SHARED");
  append(code,
         target_settings(job, site, name,
                         is_for_shared_library ? Code{"POSITION_INDEPENDENT_CODE ON"} : Code{}));
  code.push_back(fmt::format("set({} $<TARGET_OBJECTS:{}>)",
                             job.editor.written(statement, *site.result), name));
  job.editor.replace(statement, code);
}

}  // namespace

void translate_objects(Job& job, const Site& site) {
  if (site.kind == Site::Kind::objects) refuse_later_definitions(job, site);
  if (site.kind == Site::Kind::wrapped || shares_sources_with_target(site)) {
    hand_over_sources(job, site);
  } else {
    make_object_library(job, site);
  }
}

}  // namespace cuweld::migrate
