#include "project/readers/read_project.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "listfile/syntax.h"
#include "os/files.h"
#include "os/text.h"
#include "project/paths.h"

namespace cuweld::project {
namespace {

namespace fs = std::filesystem;
using ScriptSettings = std::map<std::string, std::vector<std::string>>;

// The script opens with its settings, as plain set() commands.
ScriptSettings settings_of(const fs::path& script) {
  const listfile::File file(script, os::read_file(script));
  ScriptSettings settings;
  for (const listfile::Command& command : file.commands()) {
    if (command.name != "set" || command.depth > 0 || command.arguments.empty()) continue;
    std::vector<std::string> values;
    for (std::size_t i = 1; i < command.arguments.size(); ++i) {
      std::ranges::move(split_list(command.arguments[i].text), std::back_inserter(values));
    }
    settings.try_emplace(command.arguments.front().text, std::move(values));
  }
  return settings;
}

std::string value_of_definition(const Step& step, const std::string& name) {
  const std::string prefix = name + ":STRING=";
  for (const std::string& argument : step.arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

}  // namespace

std::optional<Compile> read_findcuda_script(const Step& step) {
  const std::string output = value_of_definition(step, "generated_file");
  const fs::path script = resolved(step.arguments.back(), step.directory);
  if (output.empty() || !fs::is_regular_file(script)) return std::nullopt;
  ScriptSettings settings = settings_of(script);
  if (settings["source_file"].empty() || settings["CUDA_NVCC_EXECUTABLE"].empty()) {
    return std::nullopt;
  }
  std::string configuration = os::upper_case(value_of_definition(step, "build_configuration"));
  if (configuration.empty()) configuration = "DEBUG";

  Compile compile{{.directory = step.directory, .output = resolved(output, step.directory)}};
  compile.source = resolved(settings["source_file"].front(), step.directory);
  compile.language = "CUDA";
  compile.by_findcuda = true;
  compile.script_command = step.arguments;
  const auto add = [&](const std::string& name, const std::string& prefix = "") {
    for (const std::string& value : settings[name]) compile.arguments.push_back(prefix + value);
  };
  add("CUDA_NVCC_EXECUTABLE");
  add("source_file");
  add("cuda_language_flag");
  add("format_flag");
  compile.arguments.insert(compile.arguments.end(), {"-o", compile.output.string()});
  add("CUDA_HOST_COMPILER", "-ccbin=");
  add("nvcc_flags");
  add("CUDA_NVCC_COMPILE_DEFINITIONS", "-D");
  std::vector<std::string> host_flags = settings["CMAKE_HOST_FLAGS"];
  std::ranges::move(settings["CMAKE_HOST_FLAGS_" + configuration], std::back_inserter(host_flags));
  if (!host_flags.empty()) {
    compile.arguments.insert(compile.arguments.end(),
                             {"-Xcompiler", fmt::format("{}", fmt::join(host_flags, ","))});
  }
  add("CUDA_NVCC_FLAGS");
  add("CUDA_NVCC_FLAGS_" + configuration);
  add("CUDA_NVCC_INCLUDE_DIRS", "-I");
  return compile;
}

}  // namespace cuweld::project
