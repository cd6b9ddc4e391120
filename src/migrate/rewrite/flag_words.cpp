#include "migrate/rewrite/flag_words.h"

#include <fmt/format.h>

#include "migrate/rewrite/variation.h"
#include "nvcc/arguments.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

std::string with_quotes_protected(const std::string& flag) {
  return flag.starts_with("\\\"") ? flag : os::replace_all(flag, "\\\"", "\\\\\\\"");
}

// An option, and how many of the words it takes up with its value.
struct Spelt {
  std::string value;
  std::size_t length = 0;
};

Spelt option_at(const Flags& flags, std::size_t index,
                std::initializer_list<std::string_view> names) {
  const std::string& flag = flags[index];
  const std::size_t equals = flag.find('=');
  const bool is_for_another_tool =
      index > 0 && os::starts_with_one_of(flags[index - 1], {"-X", "--compiler-options"}) &&
      !os::contains(flags[index - 1], "=");
  if (is_for_another_tool || !os::is_one_of(flag.substr(0, equals), names)) return {};
  if (equals != std::string::npos) return {flag.substr(equals + 1), 1};
  return index + 1 < flags.size() ? Spelt{flags[index + 1], 2} : Spelt{};
}

// Whether machine code is made from the PTX of its own architecture, as CMake's always is.
bool is_plain_choice(const std::string& value) {
  std::set<std::string> numbers;
  for (const std::string& word : os::split(value, "=,[]\\\"")) {
    if (os::is_one_of(word, {"arch", "code"})) continue;
    const auto architecture = arch::Architecture::parse(word);
    if (!architecture || word.starts_with("lto")) return false;
    numbers.insert(architecture->text());
  }
  return numbers.size() == 1;
}

}  // namespace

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
    } else if (!flags.back().empty()) {
      flags.emplace_back();
    }
  }
  if (flags.back().empty()) flags.pop_back();
  std::ranges::transform(flags, flags.begin(), with_quotes_protected);
  return flags;
}

Flags flags_in(const Job& job, const Statement& statement, const Arguments& arguments) {
  Flags flags;
  for (const listfile::Argument* argument : arguments) {
    append(flags, split_flags(job.editor.written(statement, argument->inside)));
  }
  return flags;
}

bool may_hold_list(const Job& job, const Statement& statement, const std::string& flag) {
  // What stands for whole flags may get a list from the user, by any way.
  if (os::starts_with_one_of(flag, {"${", "$ENV{", "$CACHE{"})) return true;
  for (std::size_t at = 0; (at = flag.find("${", at)) != std::string::npos; at += 2) {
    const std::string variable = flag.substr(at + 2, flag.find('}', at) - at - 2);
    const bool was_list = std::ranges::any_of(statement.runs, [&](const project::Call* run) {
      return os::contains(job.value(*run, variable), ";");
    });
    const bool is_users = !os::contains(flag, "\"") &&
                          std::ranges::any_of(job.survey.assignments(variable), is_option);
    if (was_list || is_users) return true;
  }
  return false;
}

std::string spaced(const Flags& flags) { return fmt::format("{}", fmt::join(flags, " ")); }

std::string as_arguments(const Flags& flags) {
  Flags arguments;
  for (const std::string& flag : flags) {
    const bool needs_quotes = flag.find_first_of(" ()#\"") != std::string::npos;
    arguments.push_back(needs_quotes ? '"' + flag + '"' : flag);
  }
  return spaced(arguments);
}

bool names_architecture(std::string_view flags) {
  return std::ranges::any_of(os::split(flags, " ;=\""), [](const std::string& word) {
    return os::is_one_of(word, {"-gencode", "--generate-code", "-arch", "--gpu-architecture",
                                "-code", "--gpu-code"});
  });
}

bool names_standard(std::string_view flags) { return os::contains(flags, "-std"); }

bool names_optimisation(std::string_view flags) {
  return std::ranges::any_of(os::split(flags, " ;=,\"\\"), [](const std::string& word) {
    return os::starts_with_one_of(word, {"-O", "--optimize", "-UNDEBUG"});
  });
}

std::optional<std::string> take_architectures(Flags& flags) {
  Flags rest;
  Flags taken;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const Spelt code = option_at(flags, i, {"-gencode", "--generate-code"});
    const Spelt option = code.length ? code : option_at(flags, i, {"-arch", "--gpu-architecture"});
    if (option.length == 0) {
      rest.push_back(flags[i]);
      continue;
    }
    if (!is_plain_choice(option.value) || (!code.length && os::has(taken, "-arch"))) return {};
    append(taken, {code.length ? "-gencode" : "-arch", option.value});
    i += option.length - 1;
  }
  if (taken.empty() || names_architecture(spaced(rest))) return {};

  std::map<arch::Architecture, arch::Request> requests;
  for (const nvcc::Output& output : nvcc::Arguments(taken).outputs()) {
    arch::Request& request =
        requests.try_emplace(output.architecture, arch::Request{output.architecture, false, false})
            .first->second;
    (output.kind == nvcc::Output::Kind::sass ? request.sass : request.ptx) = true;
  }
  Flags entries;
  for (const auto& [architecture, request] : requests) entries.push_back(request.text());
  flags = std::move(rest);
  return spaced(entries);
}

std::optional<std::string> take_standard(Flags& flags) {
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const Spelt option = option_at(flags, i, {"-std", "--std"});
    // Not every CMake that has the language knows a later one.
    if (!os::is_one_of(option.value, {"c++11", "c++14", "c++17"})) continue;
    const auto first = flags.begin() + static_cast<std::ptrdiff_t>(i);
    flags.erase(first, first + static_cast<std::ptrdiff_t>(option.length));
    return option.value.substr(3);
  }
  return std::nullopt;
}

}  // namespace cuweld::migrate
