#include "migrate/rewrite/target_code.h"

#include <fmt/format.h>

#include "migrate/rewrite/flag_variables.h"
#include "migrate/rewrite/host_flags.h"
#include "migrate/rewrite/variation.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

const project::Call* first_run(const Site& site) {
  return site.statement->ran() ? site.statement->runs.front() : nullptr;
}

// "ON", a reference to the variable if it varies, or nothing.
std::string separability(const Job& job, const Site& site) {
  constexpr std::string_view variable = "CUDA_SEPARABLE_COMPILATION";
  if (varies(job, variable)) return "\"${CUDA_SEPARABLE_COMPILATION}\"";
  const project::Call* run = first_run(site);
  return (run ? job.is_on(*run, variable) : !job.survey.assignments(variable).empty()) ? "ON" : "";
}

// A target of CUDA files alone would be linked without the flags of C++ and the toolkit's run path.
bool needs_cxx_linker(const Job& job, const Site& site) {
  if (site.kind == Site::Kind::objects) return false;
  const auto is_cxx_file = [](const listfile::Argument* source) {
    return os::is_one_of(std::filesystem::path(source->text).extension().string(),
                         {".cc", ".cpp", ".cxx"});
  };
  return std::ranges::none_of(site.sources, is_cxx_file) ||
         !job.survey.uses("CUDA_SOURCE_PROPERTY_FORMAT").empty();
}

bool may_be_static_library(const Site& site) {
  if (site.kind == Site::Kind::library) {
    return !site.statement->has("SHARED") && !site.statement->has("MODULE");
  }
  return site.kind == Site::Kind::wrapped &&
         (!site.statement->ran() ||
          std::ranges::count(site.targets, project::TargetType::static_library,
                             &project::Target::type) > 0);
}

// The conditions of a generator expression that holds in a configuration, or in all.
Code in_configuration(const Job& job, const std::string& configuration) {
  if (configuration.empty()) return {};
  if (configuration == "Debug" && may_lack_build_type(job)) {
    return {"$<OR:$<CONFIG:Debug>,$<CONFIG:>>"};
  }
  return {fmt::format("$<CONFIG:{}>", configuration)};
}

std::string for_cuda(Code conditions, const std::string& option) {
  conditions.insert(conditions.begin(), "$<COMPILE_LANGUAGE:CUDA>");
  return fmt::format(
      "\"$<{}:{}>\"",
      conditions.size() == 1 ? conditions[0] : fmt::format("$<AND:{}>", fmt::join(conditions, ",")),
      option);
}

// Flags as one option. SHELL: keeps CMake from merging the repeated words among them.
std::string as_option(const Job& job, const Site& site, const Flags& flags,
                      const std::string& configuration, Code& code) {
  const bool holds_list = std::ranges::any_of(
      flags, [&](const std::string& flag) { return may_hold_list(job, *site.statement, flag); });
  if (!holds_list) {
    const bool is_one_word =
        flags.size() == 1 && flags[0].find_first_of("$\"") == std::string::npos;
    return is_one_word ? flags[0] : "SHELL:" + spaced(flags);
  }
  const std::string variable =
      "cuda_options" + (configuration.empty() ? "" : "_" + os::lower_case(configuration));
  code.push_back(fmt::format("string(JOIN \" \" {} {})", variable, as_arguments(flags)));
  const bool has_inner_quotes =
      may_hold(job, flags_variable(configuration), "=\\\"") ||
      std::ranges::any_of(site.compiles, [](const auto* compile) {
        return std::ranges::any_of(compile->arguments,
                                   [](const auto& word) { return os::contains(word, "=\""); });
      });
  if (has_inner_quotes) {
    code.push_back(fmt::format(R"(string(REPLACE "\"" "\\\"" {0} "${{{0}}}"))", variable));
  }
  return "SHELL:${" + variable + "}";
}

Code call(const std::string& head, const Code& arguments) {
  constexpr std::size_t widest_line = 100;
  if (arguments.empty()) return {};
  const std::string line = fmt::format("{} {})", head, fmt::join(arguments, " "));
  return line.size() <= widest_line || arguments.size() == 1 ? Code{line}
                                                             : block(head, arguments, ")");
}

// The value of the target's CUDA_ARCHITECTURES, or nothing. It may come out of `general`.
std::string architectures_of(const Job& job, const Site& site, Flags& general) {
  const bool has_others = std::ranges::any_of(site.options, [&](const Site::Options& options) {
    const FlagKind none = [](std::string_view) { return false; };
    return may_be_of_kind(*site.statement, options.arguments,
                          options.configuration.empty() ? none : names_architecture);
  });
  if (!job.flags_keep_architectures && !has_others && !site.has_hidden_options) {
    if (const auto list = take_architectures(general)) {
      return listfile::literal(os::replace_all(*list, " ", ";"));
    }
  }
  const bool cmake_would_add_some =
      job.needs_architectures_for_each_target() ||
      (!job.flags_keep_architectures && options_may_hold(site, names_architecture));
  return cmake_would_add_some ? "OFF" : "";
}

}  // namespace

Code source_languages(const Job& job, const std::string& sources) {
  if (!job.sites_set_language) return {};
  Code body{"get_source_file_property(cuda_format ${cuda_source} CUDA_SOURCE_PROPERTY_FORMAT)"};
  append(body, block("if(cuda_format)",
                     {"set_source_files_properties(${cuda_source} PROPERTIES LANGUAGE CUDA)"},
                     "endif()"));
  return block(fmt::format("foreach(cuda_source IN ITEMS {})", sources), body, "endforeach()");
}

// include_directories() also reaches the targets that were made before it, and outlives a function.
std::string include_list(const Job& job) {
  const bool needs_list =
      std::ranges::any_of(job.survey.named({"cuda_include_directories"}), [&](const auto* each) {
        return job.choices.flags_for_each_target || !reaches_every_site(job, *each) ||
               std::ranges::any_of(job.flow.visits(*each), &Visit::is_in_a_function);
      });
  return needs_list ? "NVCC_INCLUDE_DIRECTORIES" : "";
}

Flags options_of(const Job& job, const Site& site, const std::string& configuration) {
  Flags flags;
  if (site.has_hidden_options && configuration.empty()) flags.emplace_back("${cuda_OPTIONS}");
  for (const Site::Options& options : site.options) {
    if (options.configuration != configuration) continue;
    append(flags, flags_in(job, *site.statement, options.arguments));
  }
  return flags;
}

std::string sources_of(const Job& job, const Site& site, Code& code) {
  Code sources;
  for (const listfile::Argument* source : site.sources) {
    sources.push_back(job.editor.written(*site.statement, *source));
  }
  if (!site.has_hidden_options) return spaced(sources);
  code.push_back(fmt::format(R"(cmake_parse_arguments(cuda "" "" OPTIONS {}))", spaced(sources)));
  return "${cuda_UNPARSED_ARGUMENTS}";
}

Flags flag_list_of(const Job& job, const Site& site, const std::string& configuration) {
  const std::string variable = flags_variable(configuration);
  const bool has_flags =
      !job.survey.uses(variable).empty() ||
      (!configuration.empty() && !job.survey.uses(std::string(nvcc_flags) + "_").empty()) ||
      std::ranges::any_of(job.object_runs(),
                          [&](const auto* run) { return !job.value(*run, variable).empty(); }) ||
      (first_run(site) && !job.value(*first_run(site), variable).empty());
  if (job.flag_list.empty() || !has_flags) return {};
  return {"${" + job.flag_list + suffix_of(configuration) + "}"};
}

Code target_settings(const Job& job, const Site& site, const std::string& target, Code properties) {
  append(properties, job.properties);
  if (needs_cxx_linker(job, site)) properties.push_back("LINKER_LANGUAGE " + host_language(job));
  // FindCUDA did each library's device link at once, and CMake would leave it to the consumer.
  const std::string separable = separability(job, site);
  if (may_be_static_library(site) && !separable.empty()) {
    properties.push_back("CUDA_RESOLVE_DEVICE_SYMBOLS " + separable);
  }

  Code code = job.flag_list.empty() ? Code{} : hand_on_to_target(job, target);
  Code options;
  if (job.defines_nvcc_for_each_target) options.push_back(for_cuda({}, "-DNVCC"));

  Flags general = options_of(job, site, "");
  if (const std::string list = architectures_of(job, site, general); !list.empty()) {
    properties.push_back("CUDA_ARCHITECTURES " + list);
  }

  Code link_options;
  Code everywhere{""};
  append(everywhere, job.configurations);
  for (const std::string& configuration : everywhere) {
    Flags flags = flag_list_of(job, site, configuration);
    append(flags, configuration.empty() ? general : options_of(job, site, configuration));
    if (flags.empty()) continue;
    const std::string option = as_option(job, site, flags, configuration, code);
    options.push_back(for_cuda(in_configuration(job, configuration), option));
    // A device link gets CMAKE_CUDA_FLAGS, but no compile options.
    if (separable.empty()) continue;
    const std::string for_link = fmt::format("$<DEVICE_LINK:{}>", option);
    link_options.push_back(configuration.empty()
                               ? fmt::format("\"{}\"", for_link)
                               : fmt::format("\"$<$<CONFIG:{}>:{}>\"", configuration, for_link));
  }
  if (const std::string list = include_list(job); !list.empty()) {
    code.push_back(fmt::format("target_include_directories({} BEFORE PRIVATE {})", target,
                               for_cuda({}, "${" + list + "}")));
  }
  append(code, call(fmt::format("set_target_properties({} PROPERTIES", target), properties));
  append(code, call(fmt::format("target_compile_options({} PRIVATE", target), options));
  append(code, call(fmt::format("target_link_options({} PRIVATE", target), link_options));
  return code;
}

}  // namespace cuweld::migrate
