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

std::vector<std::string> default_cuda_flags(const std::string& configuration) {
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
  return (may_be_on(job, "CUDA_HOST_COMPILATION_CPP") ? "CMAKE_CXX_FLAGS" : "CMAKE_C_FLAGS") +
         suffix_of(configuration);
}

// Whether the host compiler's flags for a configuration, or for all, are other than CMake's for
// CUDA.
bool has_host_flags(const Job& job, const std::string& configuration) {
  const std::string variable = host_variable(job, configuration);
  const bool is_set_in_a_loop =
      !configuration.empty() && !job.survey.uses(host_variable(job, "") + "_").empty();
  if (!job.survey.assignments(variable).empty() || is_set_indirectly(job, variable) ||
      is_set_in_a_loop) {
    return true;
  }
  return (configuration.empty() || is_active(job, configuration)) &&
         std::ranges::any_of(job.object_runs(), [&](const Call* run) {
           return os::split(job.value(*run, variable), " ") != default_cuda_flags(configuration);
         });
}

bool has_own_flags(const Job& job, const std::string& configuration) {
  return !job.survey.assignments(flags_variable(configuration)).empty();
}

// CMake's -O3 is an option of nvcc's, and would win over some flags that won over that of C++.
bool defaults_will_do(const Job& job) {
  if (job.has_native_compiles()) return true;  // They stay, for the native files.
  return !varies(job, propagation) && !flag_lists_may_hold(job, names_optimisation) &&
         !options_may_hold(job, names_optimisation);
}

// Whether a build with no type gets more than -g from Debug's flags.
bool relies_on_debug_flags(const Job& job) {
  return may_lack_build_type(job) &&
         (has_own_flags(job, "Debug") ||
          (may_be_on(job, propagation) && has_host_flags(job, "Debug")));
}

// The outermost place before all sites, and after all that would change or undo what is handed on.
const Visit* place_to_hand_on(const Job& job) {
  Statements changes;
  for (const HostFlags& flags : host_flags(job)) {
    if (is_set_indirectly(job, flags.variable)) return nullptr;
    std::ranges::copy(job.survey.assignments(flags.variable), std::back_inserter(changes));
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

}  // namespace

std::vector<HostFlags> host_flags(const Job& job) {
  if (!may_be_on(job, propagation)) return {};
  std::vector<HostFlags> handed_on;
  if (has_host_flags(job, "")) handed_on.push_back({"", host_variable(job, "")});
  const bool takes_all = !defaults_will_do(job);
  for (const std::string& configuration : job.configurations) {
    if (takes_all || has_host_flags(job, configuration)) {
      handed_on.push_back({configuration, host_variable(job, configuration)});
    }
  }
  return handed_on;
}

bool has_cxx_flags(const Job& job) {
  return has_host_flags(job, "") || std::ranges::any_of(job.configurations, [&](const auto& each) {
           return has_host_flags(job, each);
         });
}

std::string escaped_for_nvcc(const Job& job, const std::string& variable, Code& code) {
  const std::string copy = "nvcc_" + os::lower_case(variable.substr(6));
  std::string value = "${" + variable + "}";
  const auto replace = [&](std::string_view from, std::string_view to) {
    if (!may_hold(job, variable, from)) return;
    code.push_back(fmt::format(R"(string(REPLACE "{}" "{}" {} "{}"))", from, to, copy, value));
    value = "${" + copy + "}";
  };
  replace(",", R"(\\,)");
  replace("-std=c++11", "");
  return value;
}

std::string standard_among_host_flags(const Job& job, Code& code) {
  std::string values;
  for (const HostFlags& flags : host_flags(job)) {
    if (may_hold(job, flags.variable, "-std=c++11")) values += "${" + flags.variable + "}";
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

void trim_default_flags(Job& job) {
  const std::vector<HostFlags> host = host_flags(job);
  bool is_first = true;
  for (const std::string& configuration : standard_configurations()) {
    std::vector<std::string> flags = default_cuda_flags(configuration);
    if (std::ranges::count(host, configuration, &HostFlags::configuration) > 0) {
      // Where it can, hand_on_through_variables() sets the variable outright.
      if (job.flag_list.empty() && !has_own_flags(job, configuration)) continue;
      flags.clear();
    } else if (!may_be_on(job, propagation)) {
      std::erase_if(flags, [](const std::string& flag) { return flag != "-g"; });
    }
    if (flags == default_cuda_flags(configuration)) continue;
    if (std::exchange(is_first, false))
      job.after_enabling.emplace_back("# CMake's defaults must not override the project's flags.");
    job.after_enabling.push_back(fmt::format("set(CMAKE_CUDA_FLAGS{} \"{}\")",
                                             suffix_of(configuration), fmt::join(flags, " ")));
  }
}

bool hand_on_through_variables(Job& job) {
  const std::vector<HostFlags> host = host_flags(job);
  if (host.empty() && !relies_on_debug_flags(job)) return true;
  // A configuration's host flags would come after, and win over, those in the general list.
  const bool would_be_overruled =
      may_hold(job, std::string(nvcc_flags), "-Xcompiler") &&
      std::ranges::any_of(host, [](const HostFlags& each) { return !each.configuration.empty(); });
  const Visit* place =
      varies(job, propagation) || would_be_overruled ? nullptr : place_to_hand_on(job);
  if (!place) return false;

  Code code;
  if (!host.empty()) code.emplace_back("# The host code of CUDA files gets the C++ flags.");
  if (const std::string standard = standard_among_host_flags(job, code); !standard.empty()) {
    code.push_back(fmt::format(R"(string(PREPEND CMAKE_CUDA_FLAGS "{} "))", standard));
  }
  for (const auto& [configuration, variable] : host) {
    const std::string flags = escaped_for_nvcc(job, variable, code);
    const bool is_alone = !configuration.empty() && !has_own_flags(job, configuration);
    code.push_back(fmt::format(R"({}CMAKE_CUDA_FLAGS{} "-Xcompiler \"{}\"{}"))",
                               is_alone ? "set(" : "string(PREPEND ", suffix_of(configuration),
                               flags, is_alone ? "" : " "));
  }
  if (relies_on_debug_flags(job)) {
    append(code,
           block("if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)",
                 {R"(string(APPEND CMAKE_CUDA_FLAGS " ${CMAKE_CUDA_FLAGS_DEBUG}"))"}, "endif()"));
  }
  job.editor.insert_before(*place->statement, code);
  return true;
}

}  // namespace cuweld::migrate
