#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/variation.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

bool is_read(const Job& job, std::string_view variable) {
  return job.survey.is_in_a_template(variable) ||
         std::ranges::any_of(job.survey.uses(variable), [](const Use& use) {
           return use.kind == Use::Kind::reference ||
                  (use.kind == Use::Kind::name && use.statement->name() != "mark_as_advanced");
         });
}

void drop_switch(Job& job, std::string_view variable) {
  if (is_read(job, variable)) return;
  for (const Statement* statement : job.survey.assignments(variable)) job.editor.remove(*statement);
}

// A switch that stays keeps the default that FindCUDA gave it.
void keep_switch(Job& job, std::string_view variable, std::string_view help, bool is_on) {
  job.after_finding.push_back(
      fmt::format("option({} \"{}\" {})", variable, help, is_on ? "ON" : "OFF"));
}

void rename_switch(Job& job, const std::string& variable) {
  if (job.survey.assignments(variable).empty()) return;
  for (const Use& use : job.survey.uses(variable)) {
    if (use.kind != Use::Kind::other) job.editor.rename_variable(use, "CMAKE_" + variable);
  }
}

void choose_separability(Job& job) {
  const std::string variable = "CUDA_SEPARABLE_COMPILATION";
  const Statements assignments = job.survey.assignments(variable);
  if (!varies(job, variable) && (assignments.empty() || !job.has_native_compiles())) {
    return rename_switch(job, variable);
  }
  if (std::ranges::any_of(assignments, is_option)) {
    keep_switch(job, variable, "Compile relocatable device code", false);
  }
  job.properties.push_back(fmt::format("{0} \"${{{0}}}\"", variable));
}

// An option keeps its name, which users' scripts know, and is handed on.
void choose_host_compiler(Job& job) {
  const std::string variable = "CUDA_HOST_COMPILER";
  const Statements assignments = job.survey.assignments(variable);
  if (std::ranges::none_of(assignments, is_option)) return rename_switch(job, variable);
  for (const Statement* statement : assignments) {
    if (is_option(statement) && follows_a_load(job, *statement)) {
      job.editor.note(*statement, "this default had no effect after FindCUDA's own, and has none");
    } else {
      job.editor.insert_after(*statement, {fmt::format("set(CMAKE_{0} ${{{0}}})", variable)});
    }
  }
}

// FindCUDA reads this one as it is loaded.
void choose_runtime(Job& job) {
  constexpr std::string_view variable = "CUDA_USE_STATIC_CUDA_RUNTIME";
  const std::string shared = "set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)";
  const Visits loads = job.flow.visits(job.survey.loads());
  const auto is_fixed = [&](const Statement* statement) {
    const Visits& visits = job.flow.visits(*statement);
    return !is_option(statement) && !os::contains(statement->text(1), "$") && visits.size() == 1 &&
           std::ranges::all_of(loads,
                               [&](const Visit* load) { return visits[0]->dominates(*load); });
  };
  if (!std::ranges::all_of(job.survey.assignments(variable), is_fixed)) {
    job.runtime = "${CUDA_LIBRARIES}";
    keep_switch(job, variable, "Link the CUDA runtime statically", true);
    append(job.after_finding,
           {"if(CUDA_USE_STATIC_CUDA_RUNTIME)", "\tset(CUDA_LIBRARIES CUDA::cudart_static)",
            "else()", "\tset(CUDA_LIBRARIES CUDA::cudart)", "\t" + shared, "endif()"});
    return;
  }
  const auto& choices = job.project.variables().assignments("CUDA_CUDART_LIBRARY_VAR");
  if (!choices.empty() && choices.back()->arguments.back() == "CUDA_CUDART_LIBRARY") {
    job.runtime = "CUDA::cudart";
    if (job.compiles_objects()) job.after_finding.push_back(shared);
  }
  // FindCUDA's commands linked whatever the project had added to this.
  if (!job.survey.assignments("CUDA_LIBRARIES").empty()) {
    job.after_finding.push_back(fmt::format("set(CUDA_LIBRARIES {})", job.runtime));
    job.runtime = "${CUDA_LIBRARIES}";
  }
  drop_switch(job, variable);
}

// Whether FindCUDA is sure to compile the files that a statement gives a format.
bool is_for_a_site(const Job& job, const Statement& statement) {
  const std::string_view files = statement.text(statement.name() == "set_property" ? 1 : 0);
  const auto compiles_them = [&](const Site& site) {
    const Visits& own = job.flow.visits(statement);
    const Visits& its = job.flow.visits(*site.statement);
    return site.kind != Site::Kind::modules && site.statement->has(files) && own.size() == 1 &&
           its.size() == 1 && own[0]->dominates(*its[0]) && its[0]->runs_with(*own[0]);
  };
  return std::ranges::any_of(job.sites, compiles_them);
}

// LANGUAGE CUDA also holds in a target that is made without FindCUDA, as in a build for the CPU.
void translate_formats(Job& job) {
  std::vector<Use> uses = job.survey.uses("CUDA_SOURCE_PROPERTY_FORMAT");
  std::erase_if(uses, [](const Use& use) { return !use.statement->name().starts_with("set_"); });
  for (const Use& use : uses) {
    const Statement& statement = *use.statement;
    const std::size_t next = statement.index_of(*use.argument) + 1;
    if (statement.text(next) != "OBJ") {
      job.editor.cannot_translate(statement, "a source file has a format other than OBJ",
                                  "give the file to cuda_compile_ptx(), cuda_compile_cubin() or "
                                  "cuda_compile_fatbin(), and migrate again");
    } else if (is_for_a_site(job, statement)) {
      job.editor.rename_variable(use, "LANGUAGE");
      job.editor.replace(statement, statement.arguments()[next].inside, "CUDA");
    } else {
      job.sites_set_language = true;
    }
  }
}

void choose_link_keyword(Job& job) {
  constexpr std::string_view variable = "CUDA_LINK_LIBRARIES_KEYWORD";
  std::set<std::string> keywords;
  for (const project::Call* run : job.object_runs()) keywords.insert(job.value(*run, variable));
  if (varies(job, variable) || (keywords.empty() && !job.survey.assignments(variable).empty())) {
    job.link_keyword = "${CUDA_LINK_LIBRARIES_KEYWORD} ";
    return;
  }
  if (!keywords.empty() && !keywords.begin()->empty()) job.link_keyword = *keywords.begin() + " ";
  drop_switch(job, variable);
}

}  // namespace

void translate_switches(Job& job) {
  choose_runtime(job);
  if (job.sites.empty()) return;
  choose_link_keyword(job);
  choose_separability(job);
  choose_host_compiler(job);
  if (constexpr std::string_view variable = "CUDA_PROPAGATE_HOST_FLAGS"; varies(job, variable)) {
    keep_switch(job, variable, "Give the host code of CUDA files the C++ flags", true);
  } else {
    drop_switch(job, variable);
  }
  if (constexpr std::string_view variable = "CUDA_HOST_COMPILATION_CPP"; varies(job, variable)) {
    for (const Statement* statement : job.survey.assignments(variable)) {
      if (project::Value{std::string(statement->text(1))}.is_true()) continue;
      job.editor.cannot_translate(*statement, "this may have some targets take the flags of C",
                                  "take it out, or set it for all targets, and migrate again");
    }
  }
  // What these did, the other passes read from their values.
  for (const char* variable :
       {"CUDA_64_BIT_DEVICE_CODE", "CUDA_ATTACH_VS_BUILD_RULE_TO_CUDA_FILE", "CUDA_BUILD_CUBIN",
        "CUDA_BUILD_EMULATION", "CUDA_HOST_COMPILATION_CPP", "CUDA_VERBOSE_BUILD"}) {
    drop_switch(job, variable);
  }
  if (std::ranges::count(job.sites, Site::Kind::modules, &Site::kind) == 0) {
    drop_switch(job, "CUDA_GENERATED_OUTPUT_DIR");
  }
  translate_formats(job);
}

}  // namespace cuweld::migrate
