#include "migrate/rewrite/sites.h"

#include <algorithm>

#include "os/text.h"

namespace cuweld::migrate {
namespace {

bool is_target_keyword(std::string_view word) {
  return os::is_one_of(
      word, {"STATIC", "SHARED", "MODULE", "WIN32", "MACOSX_BUNDLE", "EXCLUDE_FROM_ALL"});
}

// What an argument came to in every run, or what is written if there was none.
std::vector<std::string> values_of(const Statement& statement, std::size_t index) {
  if (!statement.ran()) return {std::string(statement.text(index))};
  std::vector<std::string> values;
  for (const project::Call* run : statement.runs) {
    std::ranges::move(project::split_list(run->arguments[index]), std::back_inserter(values));
  }
  return values;
}

void sort_arguments(Site& site, std::size_t first) {
  const Statement& statement = *site.statement;
  for (std::size_t i = first; i < statement.arguments().size(); ++i) {
    const listfile::Argument* argument = &statement.arguments()[i];
    const std::vector<std::string> values = values_of(statement, i);
    const auto configuration =
        std::ranges::find(standard_configurations(), argument->text, os::upper_case);
    if (!values.empty() && std::ranges::all_of(values, is_target_keyword)) {
      site.keywords.push_back(argument);
    } else if (argument->text == "OPTIONS") {
      site.option_keywords.push_back(argument);
      site.options.emplace_back();
    } else if (site.options.empty()) {
      site.sources.push_back(argument);
      site.has_hidden_options |= os::has(values, "OPTIONS");
    } else if (configuration != standard_configurations().end()) {
      site.option_keywords.push_back(argument);
      site.options.push_back({*configuration});
    } else {
      site.options.back().arguments.push_back(argument);
    }
  }
  std::erase_if(site.options, [](const Site::Options& each) { return each.arguments.empty(); });
}

Statements calls_of(const Survey& survey, const Statement& function) {
  const std::string name = os::lower_case(std::string(function.text(0)));
  Statements calls;
  for (const Statement& statement : survey.statements()) {
    if (statement.name() == name) calls.push_back(&statement);
  }
  return calls;
}

// Whether OPTIONS is in a list among the sources, or among the arguments of the function around.
bool may_be_given_options(const Survey& survey, const Site& site) {
  const Statement* function = site.statement->opener;
  while (function && !os::is_one_of(function->name(), {"function", "macro"})) {
    function = function->opener;
  }
  return std::ranges::any_of(site.sources, [&](const listfile::Argument* source) {
    const std::string& text = source->text;
    if (!text.starts_with("${") || !text.ends_with('}')) return false;
    const Statements givers = function && os::is_one_of(text, {"${ARGN}", "${ARGV}"})
                                  ? calls_of(survey, *function)
                                  : survey.assignments(text.substr(2, text.size() - 3));
    return std::ranges::any_of(givers, [](const Statement* each) { return each->has("OPTIONS"); });
  });
}

Site site_of(const Statement& statement) {
  Site site{.statement = &statement};
  const std::string& command = statement.name();
  const listfile::Argument* arguments = statement.arguments().data();
  if (command.starts_with("cuda_add_")) {
    site.kind = command == "cuda_add_library" ? Site::Kind::library : Site::Kind::executable;
    site.target = arguments;
  } else if (command == "cuda_wrap_srcs") {
    const std::vector<std::string> formats = values_of(statement, 1);
    site.format = os::lower_case(formats.empty() ? "" : formats.front());
    site.kind = site.format == "obj" ? Site::Kind::wrapped : Site::Kind::modules;
    site.target = arguments;
    site.result = arguments + 2;
  } else {
    site.kind = command == "cuda_compile" ? Site::Kind::objects : Site::Kind::modules;
    site.format = command.substr(command.rfind('_') + 1);
    site.result = arguments;
  }
  sort_arguments(site, command == "cuda_wrap_srcs" ? 3 : 1);
  return site;
}

}  // namespace

const std::vector<std::string>& standard_configurations() {
  static const std::vector<std::string> all{"Debug", "Release", "RelWithDebInfo", "MinSizeRel"};
  return all;
}

std::string suffix_of(const std::string& configuration) {
  return configuration.empty() ? "" : "_" + os::upper_case(configuration);
}

std::vector<std::string> find_configurations(const Survey& survey,
                                             const project::Project& project) {
  std::vector<std::string> all = standard_configurations();
  const auto add = [&](const std::string& name) {
    if (!name.empty() && std::ranges::count(all, suffix_of(name), suffix_of) == 0) {
      all.push_back(name);
    }
  };
  add(project.configuration());
  for (const std::string_view prefix : {"CUDA_NVCC_FLAGS_", "CMAKE_CXX_FLAGS_"}) {
    for (const std::string& variable : survey.variables_starting_with(prefix)) {
      // One that only goes into the general flags is a helper of the project's.
      const auto is_general = [&](const Use& use) {
        return use.statement->has(prefix.substr(0, prefix.size() - 1));
      };
      if (!variable.ends_with("_INIT") && !survey.assignments(variable).empty() &&
          std::ranges::none_of(survey.uses(variable), is_general)) {
        add(variable.substr(prefix.size()));
      }
    }
  }
  return all;
}

std::vector<Site> find_sites(const Survey& survey, const project::Project& project) {
  std::vector<Site> sites;
  for (const Statement* statement :
       survey.named({"cuda_add_library", "cuda_add_executable", "cuda_compile", "cuda_compile_ptx",
                     "cuda_compile_cubin", "cuda_compile_fatbin", "cuda_wrap_srcs"})) {
    if (statement->arguments().size() < (statement->name() == "cuda_wrap_srcs" ? 3 : 1)) continue;
    Site& site = sites.emplace_back(site_of(*statement));
    site.has_hidden_options |= may_be_given_options(survey, site);
    for (const project::Compile& compile : project.compiles()) {
      if (compile.by_findcuda && compile.custom &&
          survey.statement_of(*compile.custom) == statement) {
        site.compiles.push_back(&compile);
      }
    }
    for (const project::Target* target : project.targets()) {
      const bool holds_its_objects = std::ranges::any_of(
          site.compiles, [&](const auto* compile) { return os::has(target->compiles, compile); });
      if (holds_its_objects || survey.statement_of(*target->created_by) == statement) {
        site.targets.push_back(target);
      }
    }
  }
  return sites;
}

}  // namespace cuweld::migrate
