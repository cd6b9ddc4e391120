// PTX, cubins and fatbins become custom commands. CMake's CUDA_PTX_COMPILATION would give the files
// other paths, which programs often know, and the flags of the configuration, which they never had.
#include "migrate/rewrite/modules.h"

#include <fmt/format.h>

#include "migrate/rewrite/flag_variables.h"
#include "migrate/rewrite/host_flags.h"
#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/target_code.h"
#include "migrate/rewrite/variation.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// Whether a file's number may be another in another call or configuration.
bool numbers_vary(const Job& job) {
  Statements numbered;
  for (const Site& site : job.sites) {
    if (!site.target) numbered.push_back(site.statement);
  }
  const Visits visits = job.flow.visits(numbered);
  return std::ranges::any_of(job.sites, [&](const Site& site) {
    if (site.kind != Site::Kind::modules || site.target) return false;
    const Visits& own = job.flow.visits(*site.statement);
    if (site.compiles.empty() || own.size() != 1 || own[0]->is_in_a_loop()) return true;
    return std::ranges::any_of(visits, [&](const Visit* other) {
      return other->directory == own[0]->directory && other->may_precede(*own[0]) &&
             (!other->runs_with(*own[0]) || other->is_in_a_loop());
    });
  });
}

// What FindCUDA put before a file's name.
std::string file_prefix(const Job& job, const Site& site) {
  if (site.target) return job.editor.written(*site.statement, site.target->inside) + "_generated_";
  if (numbers_vary(job)) return site.statement->name() + "_${cuda_count}_generated_";
  const std::string name = site.compiles.front()->output.filename().string();
  return name.substr(0, name.find("_generated_")) + "_generated_";
}

// Sets cuda_folder to where the files go, if the project may choose that. Returns the variable.
std::string output_folder(const Job& job, const Site& site, Code& code) {
  constexpr std::string_view variable = "CUDA_GENERATED_OUTPUT_DIR";
  if (job.survey.assignments(variable).empty() &&
      (!site.statement->ran() || job.value(*site.statement->runs.front(), variable).empty())) {
    return "CMAKE_CURRENT_BINARY_DIR";
  }
  code.emplace_back("set(cuda_folder \"${CMAKE_CURRENT_BINARY_DIR}\")");
  append(code, block("if(CUDA_GENERATED_OUTPUT_DIR)",
                     {"set(cuda_folder \"${CUDA_GENERATED_OUTPUT_DIR}\")",
                      "file(MAKE_DIRECTORY \"${cuda_folder}\")"},
                     "endif()"));
  return "cuda_folder";
}

// Sets cuda_options to all that nvcc is to be given.
Code gather_options(const Job& job, const Site& site) {
  Code code;
  Flags flags;
  if (std::string standard = standard_among_host_flags(job, code); !standard.empty()) {
    flags.push_back(std::move(standard));
  }
  append(flags, flag_list_of(job, site, ""));
  append(flags, options_of(job, site, ""));
  flags.emplace_back("-DNVCC");
  code.push_back(fmt::format("set(cuda_options {})", as_arguments(flags)));
  if (flag_lists_may_hold(job, [](std::string_view text) { return os::contains(text, " "); })) {
    code.emplace_back(R"(string(REPLACE " " ";" cuda_options "${cuda_options}"))");
  }
  if (!job.survey.assignments("CUDA_HOST_COMPILER").empty()) {
    append(code,
           block("if(CMAKE_CUDA_HOST_COMPILER)",
                 {"list(PREPEND cuda_options \"-ccbin=${CMAKE_CUDA_HOST_COMPILER}\")"}, "endif()"));
  }
  if (const std::string list = include_list(job); !list.empty()) {
    append(code, {fmt::format("list(TRANSFORM {} PREPEND -I OUTPUT_VARIABLE cuda_values)", list),
                  "list(APPEND cuda_options ${cuda_values})"});
  }
  const bool has_folders =
      !job.survey.named({"include_directories", "cuda_include_directories"}).empty();
  const bool has_definitions =
      !job.survey.named({"add_definitions", "add_compile_definitions"}).empty();
  for (const auto& [property, option] :
       {std::pair{"INCLUDE_DIRECTORIES", "-I"}, {"COMPILE_DEFINITIONS", "-D"}}) {
    if (site.target) {
      const std::string values =
          fmt::format("$<TARGET_PROPERTY:{},{}>", site.target->text, property);
      code.push_back(
          fmt::format("list(APPEND cuda_options \"$<$<BOOL:{0}>:{1}$<JOIN:{0},$<SEMICOLON>{1}>>\")",
                      values, option));
    } else if (option[1] == 'I' ? has_folders : has_definitions) {
      append(code, {fmt::format("get_directory_property(cuda_values {})", property),
                    fmt::format("list(TRANSFORM cuda_values PREPEND {})", option),
                    "list(APPEND cuda_options ${cuda_values})"});
    }
  }
  return code;
}

}  // namespace

Code count_call(const Job& job, const Site& site) {
  if (site.target || !numbers_vary(job)) return {};
  return {"get_directory_property(cuda_count CUDA_COMPILE_CALLS)",
          R"(math(EXPR cuda_count "0${cuda_count} + 1"))",
          "set_property(DIRECTORY PROPERTY CUDA_COMPILE_CALLS ${cuda_count})"};
}

void translate_modules(Job& job, const Site& site) {
  const Statement& statement = *site.statement;
  if (!os::is_one_of(site.format, {"ptx", "cubin", "fatbin"})) {
    return job.editor.cannot_translate(statement, "the format of these files is not known",
                                       "write OBJ, PTX, CUBIN or FATBIN, and migrate again");
  }
  const std::string result = job.editor.written(statement, *site.result);
  Code code = count_call(job, site);
  const std::string sources = sources_of(job, site, code);
  append(code, gather_options(job, site));
  code.push_back(fmt::format("set(cuda_sources {})", sources));
  const bool has_other_files =
      std::ranges::any_of(site.sources,
                          [](const auto* source) { return !source->text.ends_with(".cu"); }) &&
      job.survey.uses("CUDA_SOURCE_PROPERTY_FORMAT").empty();
  if (has_other_files) code.emplace_back("list(FILTER cuda_sources INCLUDE REGEX \"[.]cu$\")");
  const std::string folder = output_folder(job, site, code);
  code.push_back(fmt::format("set({} \"\")", result));

  Code body{"get_filename_component(cuda_source \"${cuda_source}\" ABSOLUTE)",
            "get_filename_component(cuda_name \"${cuda_source}\" NAME)",
            fmt::format("set(cuda_output \"${{{}}}/{}${{cuda_name}}.{}\")", folder,
                        file_prefix(job, site), site.format)};
  append(body, block("add_custom_command(",
                     {"OUTPUT \"${cuda_output}\"",
                      fmt::format("COMMAND ${{CUDAToolkit_NVCC_EXECUTABLE}} -{} ${{cuda_options}}",
                                  site.format),
                      "\t\"${cuda_source}\" -o \"${cuda_output}\" -MD -MF \"${cuda_output}.d\"",
                      "DEPENDS \"${cuda_source}\"", "DEPFILE \"${cuda_output}.d\"",
                      "COMMAND_EXPAND_LISTS VERBATIM"},
                     ")"));
  body.push_back(fmt::format("list(APPEND {} \"${{cuda_output}}\")", result));
  append(code, block("foreach(cuda_source IN LISTS cuda_sources)", body, "endforeach()"));
  job.editor.replace(statement, code);
}

}  // namespace cuweld::migrate
