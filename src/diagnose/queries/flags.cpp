#include "diagnose/queries/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "diagnose/queries/cmake_calls.h"

namespace cuweld::diagnose {

std::vector<Flag> flags_of(const std::vector<std::string>& arguments) {
  const nvcc::CommandLine line(arguments);
  std::vector<Flag> flags;
  for (const nvcc::Option& option : line.options())
    flags.push_back({option.word, option.value_is_next_word ? option.value : ""});
  return flags;
}

std::string quote_flags(const std::vector<Flag>& flags) {
  if (flags.size() == 1) return fmt::format("`{}`", flags[0].text());
  if (flags.size() == 2) return fmt::format("`{}` and `{}`", flags[0].text(), flags[1].text());
  return fmt::format("`{}`, `{}` and {} more", flags[0].text(), flags[1].text(), flags.size() - 2);
}

std::vector<std::string> spellings_of(std::string_view name) {
  const nvcc::OptionSpec& spec = *nvcc::parse_option(fmt::format("--{}", name)).spec;
  return {std::string(spec.short_spelling), std::string(spec.long_spelling)};
}

bool forwards_flags(std::string_view option) {
  return nvcc::parse_option(std::string(option)).takes(nvcc::ValueKind::options);
}

bool is_about_arguments(const Message& message) {
  using enum buildlog::Problem;
  return os::has(std::array{unknown_option, bad_option_value, extra_input, unsupported_architecture,
                            missing_library},
                 message.problem);
}

bool failed_on_arguments(const Context& context, const Step& step) {
  return std::ranges::any_of(context.errors_of(step),
                             [](const Message* error) { return is_about_arguments(*error); });
}

bool runs_nvcc(const Project& project, const Step& step) {
  if (step.arguments.empty()) return false;
  const fs::path program = step.arguments.front();
  return program.stem() == "nvcc" ||
         (program == project.tools().cuda_compiler && project.tools().cuda_compiler_id == "NVIDIA");
}

bool compiler_accepts_cuda(const Step& step) {
  const std::string program = fs::path(step.arguments.at(0)).filename().string();
  return os::starts_with_one_of(program, {"nvc", "hipcc", "pgc", "kokkos"}) || step.has("cuda") ||
         step.has("-xcuda");
}

bool is_plain_host_compile(const Compile& compile) {
  return os::is_one_of(compile.language, {"C", "CXX"}) && compile.target && !compile.custom &&
         !compiler_accepts_cuda(compile);
}

bool is_relocatable(const Compile& compile) {
  return compile.is_cuda() && compile.output.extension() == ".o" &&
         (nvcc::CommandLine(compile.arguments).relocatable() || compile.has("-fgpu-rdc"));
}

std::vector<std::string> host_flags_of(const Compile& compile) {
  return compile.is_cuda() ? nvcc::CommandLine(compile.arguments).host_flags() : compile.arguments;
}

std::vector<std::string> arguments_in(std::string_view text) {
  std::vector<std::string> arguments;
  for (std::string_view piece : os::split(text, "; \t\r\n")) {
    if (piece.starts_with("$<")) {
      const std::size_t condition = piece.rfind(">:");
      piece.remove_prefix(condition == std::string_view::npos ? piece.find(':') + 1
                                                              : condition + 2);
    }
    if (piece.starts_with("SHELL:")) piece.remove_prefix(std::string_view("SHELL:").size());
    piece = piece.substr(0, piece.find_last_not_of('>') + 1);
    if (!piece.empty()) arguments.emplace_back(piece);
  }
  return arguments;
}

bool applies_to_language(const Word& word, std::string_view language) {
  // An unquoted generator expression may have begun some arguments earlier.
  std::string open;
  for (std::size_t index = 0; word.call && index < word.argument; ++index) {
    open += word.call->arguments[index];
    if (std::ranges::count(open, '<') <= std::ranges::count(open, '>')) open.clear();
  }
  const std::string text = open + word.text;
  const std::size_t test = text.find("$<COMPILE_LANG");
  if (test == std::string::npos || text.starts_with("$<IF:")) return true;
  bool named = false;
  for (std::size_t at = test; at != std::string::npos; at = text.find("$<COMPILE_LANG", at + 1)) {
    const auto names = os::split(std::string_view(text).substr(at, text.find('>', at) - at), ":,");
    named = named || os::has(names, language);
  }
  return named != text.substr(0, test).ends_with("$<NOT:");
}

OriginChains origins_of_option(const Project& project, const Compile& compile,
                               std::string_view name) {
  OriginChains origins;
  for (const std::string& spelling : spellings_of(name))
    append(origins, project.origins(compile, spelling));
  return origins;
}

OriginChains origins_of_argument(const Project& project, const Words& words,
                                 std::string_view argument, std::string_view language) {
  Words sources;
  for (const Word& word : words) {
    if (!os::contains(word.text, argument) ||
        (!language.empty() && !applies_to_language(word, language)))
      continue;
    const bool has_argument =
        std::ranges::any_of(arguments_in(word.text), [&](const std::string& each) {
          return each == argument || os::has(os::split(each, "=,\""), argument);
        });
    if (has_argument) sources.push_back(word);
  }
  OriginChains origins = origins_of(project, sources, argument);
  std::erase_if(origins, [](const OriginChain& origin) { return origin.empty(); });
  return origins;
}

std::optional<int> standard_of(const Flag& flag) {
  static const std::map<std::string, int> years = {{"98", 3},  {"03", 3},  {"0x", 11}, {"11", 11},
                                                   {"1y", 14}, {"14", 14}, {"1z", 17}, {"17", 17},
                                                   {"2a", 20}, {"20", 20}, {"2b", 23}, {"23", 23}};
  const auto year =
      flag.name() == "std" ? years.find(flag.text().substr(flag.text().size() - 2)) : years.end();
  return year == years.end() ? std::nullopt : std::optional(year->second);
}

std::optional<int> standard_of(const Step& step) {
  std::optional<int> last;
  for (const Flag& flag : flags_of(step.arguments)) {
    if (const auto year = standard_of(flag)) last = year;
  }
  return last;
}

std::string_view cuda_standard_property(const Target& target) {
  return target.property("CUDA_STANDARD") ? "CUDA_STANDARD" : "CXX_STANDARD";
}

}  // namespace cuweld::diagnose
