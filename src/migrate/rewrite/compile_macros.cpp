#include "migrate/rewrite/compile_macros.h"

#include <algorithm>

#include "listfile/condition.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

bool is_target_keyword(std::string_view word) {
  return os::is_one_of(
      word, {"STATIC", "SHARED", "MODULE", "WIN32", "MACOSX_BUNDLE", "EXCLUDE_FROM_ALL"});
}

void classify_arguments(CompileMacro& macro, std::size_t first) {
  for (const listfile::Argument* argument : macro.statement->arguments_from(first)) {
    const std::vector<std::string> values = macro.statement->values_of(*argument);
    const auto type = std::ranges::find(standard_build_types(), argument->text, os::upper_case);
    if (!values.empty() && std::ranges::all_of(values, is_target_keyword)) {
      macro.keywords.push_back(argument);
    } else if (argument->text != "OPTIONS" && macro.options.empty()) {
      macro.sources.push_back(argument);
      macro.has_options_in_variable |= os::has(values, "OPTIONS");
    } else {
      macro.option_arguments.push_back(argument);
      if (argument->text == "OPTIONS") {
        macro.options.emplace_back();
      } else if (type != standard_build_types().end()) {
        macro.options.push_back({*type});
      } else {
        macro.options.back().arguments.push_back(argument);
      }
    }
  }
  std::erase_if(macro.options, [](const auto& each) { return each.arguments.empty(); });
}

// Whether OPTIONS is assigned to a variable among the sources, or may arrive through ${ARGN}.
bool may_receive_options(const ListfileIndex& index, const CompileMacro& macro) {
  const listfile::Command* function =
      listfile::definition_around(*macro.statement->file, *macro.statement->command);
  const auto has_options = [](const Statement* each) { return each->has("OPTIONS"); };
  return std::ranges::any_of(macro.sources, [&](const listfile::Argument* source) {
    const std::string& text = source->text;
    if (function && !function->arguments.empty() && os::is_one_of(text, {"${ARGN}", "${ARGV}"})) {
      const std::string name = os::lower_case(function->arguments[0].text);
      return std::ranges::any_of(index.statements(), [&](const Statement& call) {
        return call.name() == name && has_options(&call);
      });
    }
    return text.starts_with("${") && text.ends_with('}') &&
           std::ranges::any_of(index.assignments(text.substr(2, text.size() - 3)), has_options);
  });
}

CompileMacro parse_macro(const Statement& statement) {
  using enum CompileMacro::Kind;
  CompileMacro macro{.statement = &statement};
  const std::string& command = statement.name();
  const listfile::Argument* arguments = statement.arguments().data();
  if (command.starts_with("cuda_add_")) {
    macro.kind = command == "cuda_add_library" ? add_library : add_executable;
    macro.target = arguments;
  } else if (command == "cuda_wrap_srcs") {
    const std::vector<std::string> formats = statement.values_of(arguments[1]);
    macro.format = os::lower_case(formats.empty() ? "" : formats.front());
    macro.kind = macro.format == "obj" ? wrap_srcs : device_files;
    macro.target = arguments;
    macro.result = arguments + 2;
  } else {
    macro.kind = command == "cuda_compile" ? compile : device_files;
    macro.format = command.substr(command.rfind('_') + 1);
    macro.result = arguments;
  }
  classify_arguments(macro, command == "cuda_wrap_srcs" ? 3 : 1);
  return macro;
}

}  // namespace

std::vector<CompileMacro> find_compile_macros(const ListfileIndex& index,
                                              const project::Project& project) {
  std::vector<CompileMacro> macros;
  for (const Statement* statement : index.compile_macro_calls()) {
    if (statement->arguments().size() < (statement->name() == "cuda_wrap_srcs" ? 3 : 1)) continue;
    CompileMacro& macro = macros.emplace_back(parse_macro(*statement));
    macro.has_options_in_variable |= may_receive_options(index, macro);
    for (const project::Compile& each : project.compiles()) {
      if (each.by_findcuda && each.custom && index.statement_of(*each.custom) == statement) {
        macro.compiles.push_back(&each);
      }
    }
    for (const project::Target* target : project.targets()) {
      const auto is_in_target = [&](auto* each) { return os::has(target->compiles, each); };
      if (index.statement_of(*target->created_by) == statement ||
          std::ranges::any_of(macro.compiles, is_in_target)) {
        macro.targets.push_back(target);
      }
    }
  }
  return macros;
}

const std::vector<std::string>& standard_build_types() {
  static const std::vector<std::string> all{"Debug", "Release", "RelWithDebInfo", "MinSizeRel"};
  return all;
}

std::vector<std::string> find_build_types(const ListfileIndex& index,
                                          const project::Project& project) {
  std::vector<std::string> all = standard_build_types();
  const auto add = [&](const std::string& name) {
    if (!name.empty() && std::ranges::count(all, variable_suffix(name), variable_suffix) == 0) {
      all.push_back(name);
    }
  };
  add(project.configuration());
  for (const std::string general : {"CUDA_NVCC_FLAGS", "CMAKE_CXX_FLAGS"}) {
    for (const std::string& variable : index.variables_starting_with(general + "_")) {
      // A variable that goes into the general flags is the project's helper, not a build type's.
      const auto is_in_general = [&](const VariableUse& use) {
        return use.statement->has(general);
      };
      if (!variable.ends_with("_INIT") && index.is_assigned(variable) &&
          std::ranges::none_of(index.uses(variable), is_in_general)) {
        add(variable.substr(general.size() + 1));
      }
    }
  }
  return all;
}

std::string variable_suffix(const std::string& build_type) {
  return build_type.empty() ? "" : "_" + os::upper_case(build_type);
}

}  // namespace cuweld::migrate
