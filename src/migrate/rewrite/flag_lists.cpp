#include "migrate/rewrite/flag_lists.h"

#include "listfile/condition.h"
#include "nvcc/command_line.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// Whether a -gencode or -arch value names just one architecture, as each of CMake's entries does.
bool names_one_architecture(const std::string& value) {
  std::set<arch::Architecture> named;
  for (const std::string& word : os::split(value, "=,[]\\\"")) {
    if (os::is_one_of(word, {"arch", "code"})) continue;
    const auto architecture = arch::Architecture::parse(word);
    if (!architecture || word.starts_with("lto")) return false;
    named.insert(*architecture);
  }
  return named.size() == 1;
}

}  // namespace

bool overwrites(const Statement* assignment) {
  return assignment->name() == "set" &&
         !assignment->text(1).starts_with(fmt::format("${{{}}}", assignment->text(0)));
}

Flags split_flags(std::string_view argument) {
  Flags flags(1);
  bool in_quotes = false;
  for (std::size_t i = 0; i < argument.size(); ++i) {
    const char c = argument[i];
    const bool is_escape = c == '\\' && i + 1 < argument.size();
    if (c == '"' || (is_escape && argument[i + 1] == '"')) {
      flags.back() += "\\\"";
      in_quotes = !in_quotes;
      i += is_escape ? 1 : 0;
    } else if (is_escape && !os::contains(" ;\r\n", argument.substr(i + 1, 1))) {
      flags.back() += argument.substr(i++, 2);
    } else if (in_quotes || !os::contains("\\ ;\t\r\n", {&c, 1})) {
      flags.back() += c;
    } else {
      flags.emplace_back();
    }
  }
  std::erase(flags, "");
  for (std::string& flag : flags) {
    if (!flag.starts_with(R"(\")")) flag = os::replace_all(flag, R"(\")", R"(\\\")");
  }
  return flags;
}

Flags flags_in(const Context& ctx, const Statement& statement, const Arguments& arguments) {
  Flags flags;
  for (auto* each : arguments) append(flags, split_flags(ctx.editor.text(statement, each->inside)));
  return flags;
}

std::string as_arguments(const Flags& flags) {
  Flags arguments;
  for (const std::string& flag : flags) {
    const bool needs_quotes = flag.find_first_of(" ()#\"") != std::string::npos;
    arguments.push_back(needs_quotes ? '"' + flag + '"' : flag);
  }
  return join(arguments);
}

std::optional<std::string> take_architectures(Flags& flags) {
  const nvcc::CommandLine command(flags);
  Flags rest;
  for (const nvcc::Option& option : command.options()) {
    if (!option.names_architectures()) {
      append(rest, option.words());
    } else if (option.name == "gpu-code" || !names_one_architecture(option.value)) {
      return {};
    }
  }
  if (command.outputs().empty() || command.values("gpu-architecture").size() > 1 ||
      names_architecture(join(rest))) {
    return {};
  }
  std::map<arch::Architecture, arch::Request> requests;
  for (const auto& [kind, architecture] : command.outputs()) {
    const auto entry = requests.emplace(architecture, arch::Request{architecture, false, false});
    arch::Request& request = entry.first->second;
    (kind == nvcc::Output::Kind::sass ? request.sass : request.ptx) = true;
  }
  Flags entries;
  for (const auto& [architecture, request] : requests) entries.push_back(request.text());
  flags = std::move(rest);
  return join(entries);
}

std::optional<std::string> take_standard(Flags& flags) {
  const nvcc::CommandLine command(std::exchange(flags, {}));
  std::optional<std::string> standard;
  for (const nvcc::Option& option : command.options()) {
    // Later standards are unknown to some of the CMake releases that have the CUDA language.
    if (option.name == "std" && os::is_one_of(option.value, {"c++11", "c++14", "c++17"})) {
      standard = option.value.substr(3);
    } else {
      append(flags, option.words());
    }
  }
  return standard;
}

bool names_architecture(std::string_view flags) {
  return std::ranges::any_of(os::split(flags, " ;=\""), [](const std::string& word) {
    return nvcc::parse_option(word).names_architectures();
  });
}

bool names_standard(std::string_view flags) { return os::contains(flags, "-std"); }

bool has_unknown_flags(const Arguments& arguments) {
  // Adding one of the lists to itself or to another brings in no new flag.
  const auto is_unknown = [](const std::string& flag) {
    return flag.starts_with('$') && !flag.starts_with("${" + std::string(nvcc_flags));
  };
  return std::ranges::any_of(arguments, [&](auto* each) {
    return std::ranges::any_of(split_flags(each->text), is_unknown);
  });
}

bool may_expand_to_list(const Context& ctx, const Statement& statement, const Flags& flags) {
  for (const std::string& flag : flags) {
    // A variable that stands for whole flags can get a list from the user in too many ways to tell.
    if (os::starts_with_one_of(flag, {"${", "$ENV{", "$CACHE{"})) return true;
    for (const std::string& variable : listfile::references_in(flag)) {
      const auto was_list = [&](auto* run) {
        return os::contains(ctx.value_at(*run, variable), ";");
      };
      const bool is_option =
          std::ranges::any_of(ctx.index.assignments(variable), &Statement::declares_option);
      if (std::ranges::any_of(statement.runs, was_list)) return true;
      if (is_option && !os::contains(flag, "\"")) return true;
    }
  }
  return false;
}

bool may_have_flag(const Arguments& arguments, FlagTest test) {
  return std::ranges::any_of(arguments, test, &listfile::Argument::text) ||
         has_unknown_flags(arguments);
}

bool options_may_have(const CompileMacro& macro, FlagTest test) {
  return macro.has_options_in_variable || may_have_flag(macro.option_arguments, test);
}

Statements list_assignments_that_may_have(const Context& ctx, FlagTest test) {
  Statements found;
  for (const std::string& variable : ctx.index.variables_starting_with(nvcc_flags)) {
    append(found, ctx.index.assignments(variable));
  }
  std::erase_if(found, [&](auto* each) { return !may_have_flag(each->arguments_from(0), test); });
  return found;
}

bool lists_may_have(const Context& ctx, FlagTest test) {
  for (const project::Call* run : ctx.object_runs) {
    for (const std::string& build_type : concat({{""}, ctx.build_types})) {
      if (test(ctx.value_at(*run, flags_variable(build_type)))) return true;
    }
  }
  return !list_assignments_that_may_have(ctx, test).empty() ||
         std::ranges::any_of(ctx.index.variables_starting_with(nvcc_flags),
                             [&](const auto& name) { return ctx.is_set_indirectly(name); });
}

}  // namespace cuweld::migrate
