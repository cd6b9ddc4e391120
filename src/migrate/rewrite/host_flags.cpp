#include "migrate/rewrite/host_flags.h"

#include <fmt/format.h>

#include "migrate/rewrite/flag_variables.h"
#include "migrate/rewrite/flag_words.h"
#include "migrate/rewrite/variation.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

using project::Call;

constexpr std::string_view propagation = "CUDA_PROPAGATE_HOST_FLAGS";
constexpr std::string_view host_flags_function = "target_nvcc_host_flags";

std::vector<std::string> usual_flags(const std::string& configuration) {
  if (configuration == "Debug") return {"-g"};
  if (configuration == "Release") return {"-O3", "-DNDEBUG"};
  if (configuration == "MinSizeRel") return {"-O1", "-DNDEBUG"};
  if (configuration == "RelWithDebInfo") return {"-O2", "-g", "-DNDEBUG"};
  return {};
}

bool is_active(const Job& job, const std::string& configuration) {
  const std::string& active = job.project.configuration();
  return os::upper_case(active.empty() ? "Debug" : active) == os::upper_case(configuration);
}

// For one of FindCUDA's switches that are on by default.
bool may_be_on(const Job& job, std::string_view variable) {
  const std::vector<const Call*> runs = job.object_runs();
  if (varies(job, variable)) return true;
  if (!runs.empty()) return job.is_on(*runs.front(), variable);
  const Visits assignments = job.flow.visits(job.survey.assignments(variable));
  return assignments.empty() ||
         project::Value{std::string(assignments.back()->statement->text(1))}.is_true();
}

std::string host_variable(const Job& job, const std::string& configuration) {
  return fmt::format("CMAKE_{}_FLAGS{}", host_language(job), suffix_of(configuration));
}

std::vector<std::string> host_variables(const Job& job) {
  if (!may_be_on(job, propagation)) return {};
  std::vector<std::string> variables{host_variable(job, "")};
  for (const std::string& each : job.configurations) variables.push_back(host_variable(job, each));
  return variables;
}

// Whether the project, or the traced run, has host flags of its own for a configuration.
bool has_host_flags(const Job& job, const std::string& configuration) {
  const std::string variable = host_variable(job, configuration);
  const bool is_set_in_a_loop = !job.survey.uses(host_variable(job, "") + "_").empty();
  if (!job.survey.assignments(variable).empty() || is_set_indirectly(job, variable) ||
      is_set_in_a_loop) {
    return true;
  }
  return is_active(job, configuration) &&
         std::ranges::any_of(job.object_runs(), [&](const Call* run) {
           return os::split(job.value(*run, variable), " ") != usual_flags(configuration);
         });
}

bool has_own_flags(const Job& job, const std::string& configuration) {
  return !job.survey.assignments(flags_variable(configuration)).empty();
}

// Whether Debug's flags have to be copied for a build with no type.
bool relies_on_debug_flags(const Job& job) {
  return may_lack_build_type(job) && (has_own_flags(job, "Debug") || may_be_on(job, propagation));
}

// The outermost place before all sites, and after all that would change or undo what is handed on.
const Visit* place_to_hand_on(const Job& job) {
  Statements changes;
  for (const std::string& variable : host_variables(job)) {
    if (is_set_indirectly(job, variable)) return nullptr;
    std::ranges::copy(job.survey.assignments(variable), std::back_inserter(changes));
  }
  if (!job.survey.uses(host_variable(job, "") + "_").empty()) return nullptr;
  const bool copies_debug_flags = relies_on_debug_flags(job);
  for (const Statement* statement : job.survey.assignments(nvcc_flags)) {
    if (overwrites(*statement) || copies_debug_flags) changes.push_back(statement);
  }
  for (const char* variable : {"CUDA_NVCC_FLAGS_DEBUG", "CMAKE_BUILD_TYPE"}) {
    if (!copies_debug_flags) break;
    std::ranges::copy(job.survey.assignments(variable), std::back_inserter(changes));
  }
  if (!job.flow.knows(changes) || !job.flow.knows(job.site_statements())) return nullptr;

  const Visits sites = job.object_visits();
  Visits visits = job.flow.visits(changes);
  std::ranges::copy(job.enabling.places, std::back_inserter(visits));
  for (const Visit* entry : job.flow.entries_to(sites)) {
    const auto intervenes = [&](const Visit* change) {
      return change->order >= entry->order &&
             (os::has(sites, change) || may_precede({change}, sites));
    };
    if (!entry->is_in_a_loop() && std::ranges::none_of(visits, intervenes)) return entry;
  }
  return nullptr;
}

// Sets nvcc_host_flags to the flags as -Xcompiler must get them.
Code escape_for_nvcc(const std::string& flags) {
  return {fmt::format(R"(string(REGEX REPLACE "-+std=c[+][+]11" "" nvcc_host_flags "{}"))", flags),
          R"(string(REPLACE "," "\\," nvcc_host_flags "${nvcc_host_flags}"))"};
}

// The project's configurations, and any that a user makes up.
std::string all_configurations(const Job& job, std::string_view separator) {
  Code names = job.configurations;
  append(names, {"${CMAKE_BUILD_TYPE}", "${CMAKE_CONFIGURATION_TYPES}"});
  return fmt::format("{}", fmt::join(names, separator));
}

Code prepend_to_cuda_flags(const Job& job) {
  Code code{"# The host code of CUDA files gets the C++ flags.",
            fmt::format(R"(string(TOUPPER "{}" nvcc_variables))", all_configurations(job, ";")),
            "list(REMOVE_DUPLICATES nvcc_variables)",
            "list(TRANSFORM nvcc_variables PREPEND FLAGS_)"};
  Code body = escape_for_nvcc("${CMAKE_" + host_language(job) + "_${nvcc_variable}}");
  // Their own quotes have to get past the shell.
  body.emplace_back(
      R"(string(REGEX REPLACE "\\\\?\"" "\\\\\"" nvcc_host_flags "${nvcc_host_flags}"))");
  body.emplace_back(
      R"(string(PREPEND CMAKE_CUDA_${nvcc_variable} "-Xcompiler \"${nvcc_host_flags}\" "))");
  append(code, block("foreach(nvcc_variable FLAGS ${nvcc_variables})", body, "endforeach()"));
  const std::string standard = standard_among_host_flags(job, code);
  code.push_back(fmt::format(R"(string(PREPEND CMAKE_CUDA_FLAGS "{} "))", standard));
  return code;
}

}  // namespace

std::string host_language(const Job& job) {
  return may_be_on(job, "CUDA_HOST_COMPILATION_CPP") ? "CXX" : "C";
}

std::string standard_among_host_flags(const Job& job, Code& code) {
  std::string values;
  for (const std::string& variable : host_variables(job)) {
    if (values.empty() || may_hold(job, variable, "-std=c++11")) values += "${" + variable + "}";
  }
  if (values.empty()) return {};
  code.push_back(fmt::format(R"(string(REGEX MATCH "-std=c[+][+]11" nvcc_standard "{}"))", values));
  return "${nvcc_standard}";
}

bool may_lack_build_type(const Job& job) {
  return job.project.configuration().empty() || job.survey.assignments("CMAKE_BUILD_TYPE").empty();
}

std::vector<std::string> configurations_with_flags(const Job& job) {
  std::vector<std::string> found;
  for (const std::string& configuration : job.compiles_objects() ? job.configurations : Code{}) {
    const auto has_options = [&](const Site& site) {
      return std::ranges::count(site.options, configuration, &Site::Options::configuration) > 0;
    };
    if (!has_own_flags(job, configuration) && !has_host_flags(job, configuration) &&
        std::ranges::none_of(job.sites, has_options)) {
      continue;
    }
    found.push_back(configuration);
    if (configuration == "Debug" && may_lack_build_type(job)) found.emplace_back();
  }
  return found;
}

void drop_default_flags(Job& job) {
  Code body{R"(string(STRIP "${CMAKE_CUDA_FLAGS_${nvcc_config}_INIT}" nvcc_default))"};
  append(body, block("if(CMAKE_CUDA_FLAGS_${nvcc_config} STREQUAL nvcc_default)",
                     {R"(set(CMAKE_CUDA_FLAGS_${nvcc_config} ""))"}, "endif()"));
  const std::string names = os::upper_case(spaced(standard_configurations()));
  job.after_enabling.emplace_back("# CMake's defaults must not override the project's flags.");
  append(job.after_enabling, block("foreach(nvcc_config " + names + ")", body, "endforeach()"));
}

void define_host_flags_function(Job& job) {
  if (!may_be_on(job, propagation)) return;
  Code body;
  const std::string standard = standard_among_host_flags(job, body);
  Code loop{R"(string(TOUPPER "${config}" suffix))",
            R"(string(REGEX REPLACE "^_$" _DEBUG suffix "_${suffix}"))"};
  append(loop,
         escape_for_nvcc(fmt::format("${{{0}}} ${{{0}${{suffix}}}}", host_variable(job, ""))));
  append(loop, {R"(set(condition "$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CONFIG:${config}>>"))",
                R"(target_compile_options(${target} PRIVATE "$<${condition}:)" + standard +
                    R"(;-Xcompiler=${nvcc_host_flags}>"))"});
  append(body, block(fmt::format(R"(foreach(config "" {}))", all_configurations(job, " ")), loop,
                     "endforeach()"));
  job.after_finding.emplace_back(
      "# Gives the host code of a target's CUDA files the C++ flags, as they are at the call.");
  append(job.after_finding,
         block(fmt::format("function({} target)", host_flags_function), body, "endfunction()"));
}

Code hand_on_to_target(const Job& job, const std::string& target) {
  if (!may_be_on(job, propagation)) return {};
  const Code call{fmt::format("{}({})", host_flags_function, target)};
  return varies(job, propagation) ? block(fmt::format("if({})", propagation), call, "endif()")
                                  : call;
}

bool hand_on_through_variables(Job& job) {
  const bool propagates = may_be_on(job, propagation);
  if (!job.compiles_objects() || (!propagates && !relies_on_debug_flags(job))) return true;
  // A configuration's host flags would come after, and win over, those in the general list.
  const bool would_be_overruled =
      propagates && may_hold(job, std::string(nvcc_flags), "-Xcompiler");
  const Visit* place =
      varies(job, propagation) || would_be_overruled ? nullptr : place_to_hand_on(job);
  if (!place) return false;

  Code code = propagates ? prepend_to_cuda_flags(job) : Code{};
  if (relies_on_debug_flags(job)) {
    append(code,
           block("if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)",
                 {R"(string(APPEND CMAKE_CUDA_FLAGS " ${CMAKE_CUDA_FLAGS_DEBUG}"))"}, "endif()"));
  }
  job.editor.insert_before(*place->statement, code);
  return true;
}

}  // namespace cuweld::migrate
