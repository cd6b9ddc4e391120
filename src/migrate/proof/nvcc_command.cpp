#include "migrate/proof/nvcc_command.h"

#include <set>

#include "migrate/containers.h"
#include "migrate/proof/host_command.h"
#include "nvcc/dry_run.h"
#include "os/error.h"
#include "os/files.h"
#include "os/process.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

using Words = std::vector<std::string>;

// Runs a script with an execute_process() that only prints its arguments.
constexpr std::string_view print_commands_script = R"(
function(execute_process)
  string(ASCII 30 line)
  string(ASCII 31 separator)
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 1 ${last})
    string(APPEND line "${ARGV${index}}${separator}")
  endforeach()
  message("${line}")
endfunction()
include("${script}")
)";

// The options of a device tool with their values, without those that name a file. Most are nvcc's
// undocumented internals, which the option table lacks, so they are recognised by their shape.
Words device_tool_options(const Words& command) {
  Words options;
  for (std::size_t i = 1; i < command.size() && command[i] != ">"; ++i) {
    if (!command[i].starts_with('-')) continue;
    std::string option = command[i];
    const bool is_followed_by_value = i + 1 < command.size() && !os::contains(option, "=") &&
                                      command[i + 1].find_first_of("-./>") == std::string::npos;
    if (is_followed_by_value) option += " " + command[i + 1];
    const bool names_file =
        os::starts_with_one_of(option, {"-o", "-L", "-l", "--ident", "--host-ccbin"}) ||
        os::contains(option, "/") || os::contains(option, "file") || os::contains(option, "_name");
    if (!names_file || os::starts_with_one_of(option, {"-opt", "-lineinfo"})) {
      options.push_back(std::move(option));
    }
  }
  return options;
}

// Returns "sm_80" for both --image3=kind=elf,sm=80,file=... and --image=profile=sm_80,file=...
std::string image_of(const std::string& option) {
  const Words parts = os::split(option, "=,");
  if (parts.size() < 5 || parts[1] != "kind") return parts.size() > 2 ? parts[2] : option;
  return (parts[2] == "elf" ? "sm_" : parts[2] == "ptx" ? "compute_" : "lto_") + parts[4];
}

struct DeviceSteps {
  Settings settings;
  std::set<std::string> images;
  std::string last_architecture;

  void add(const std::string& tool, const Words& command) {
    for (const std::string& word : command) {
      if (word.starts_with("--image")) images.insert(image_of(word));
    }
    for (const std::string& option : device_tool_options(command)) {
      if (os::starts_with_one_of(option, {"-arch", "--arch"})) {
        last_architecture = option.substr(option.find_first_of(" =") + 1);
      } else if (option.starts_with("--c++")) {
        settings[{SettingKind::standard, "device"}] = option.substr(2);
      } else if (os::is_one_of(option, {"--device-c", "--compile-only"})) {
        settings[{SettingKind::relocatability}] = "relocatable";
      } else if (!os::starts_with_one_of(option, {"--cmdline", "--cicc-cmdline", "--image"})) {
        settings[{SettingKind::option, fmt::format("{} {}", tool, option)}] = present;
      }
    }
  }
};

Settings dry_run_settings(const project::Step& step) {
  const os::Outcome outcome = os::run(nvcc::with_dry_run({step.arguments, step.directory}));
  const nvcc::DryRun plan = nvcc::parse_dry_run(outcome.output);
  if (!outcome.succeeded()) return {{nvcc_error, os::split(plan.messages + "no message", "\n")[0]}};

  Settings settings;
  DeviceSteps device;
  for (const Words& command : plan.commands) {
    const std::string tool = std::filesystem::path(command.front()).filename().string();
    if (os::is_one_of(tool, {"cudafe++", "cicc", "ptxas", "nvlink", "fatbinary"})) {
      device.add(tool, command);
    } else if (os::has(command, "-D__CUDACC__") ||
               os::has(command, "-DCUDA_DOUBLE_MATH_FUNCTIONS")) {
      // The first preprocessor run has the definitions, and the final host compile adds -g.
      settings.merge(read_host_compile({command, step.directory}));
    }
  }
  // Without this check, any two outputs that are not understood would compare as equal.
  if (settings.empty() && device.last_architecture.empty()) {
    throw os::Error(step.arguments[0] + " --dryrun prints no commands that cuweld can read",
                    "the proof needs NVIDIA's nvcc, with no launcher before it");
  }
  settings.merge(device.settings);
  settings.erase({SettingKind::definition, "__CUDA_ARCH__"});
  settings.erase({SettingKind::definition, "__CUDA_ARCH_LIST__"});
  if (auto standard = settings.extract({SettingKind::standard, "host"})) {
    settings[{SettingKind::standard, "host of nvcc"}] = standard.mapped();
  }
  if (const auto top = plan.environment.find("TOP"); top != plan.environment.end()) {
    settings[{SettingKind::compiler, "toolkit"}] = std::filesystem::weakly_canonical(top->second);
  }
  const std::string images = device.images.empty() ? device.last_architecture : join(device.images);
  settings[{SettingKind::architectures}] = images.empty() ? "none" : images;
  return settings;
}

}  // namespace

const Settings& NvccCommandReader::read(const project::Step& step) {
  Words key{step.directory.string()};
  for (const std::string& word : step.arguments) {
    const bool is_file = word.ends_with(".cu") || word.ends_with(".o") || word.ends_with(".o.d");
    if (!is_file || word.starts_with('-')) key.push_back(word);
  }
  auto found = cache_.find(key);
  if (found == cache_.end()) found = cache_.emplace(std::move(key), dry_run_settings(step)).first;
  return found->second;
}

project::Step command_run_by_script(const project::Compile& compile) {
  const os::ScratchFolder scratch;
  const std::filesystem::path wrapper = scratch.path() / "print_commands.cmake";
  os::write_file(wrapper, print_commands_script);

  Words arguments = compile.script_command;  // They end with -P and the script.
  const std::string script = std::exchange(arguments.back(), wrapper.string());
  arguments.insert(arguments.begin() + 1, {"-D", "script=" + script});
  const os::Outcome printed = os::run({arguments, compile.directory});
  for (const std::string& line : os::split(printed.output, "\x1e")) {
    Words words = os::split(line, "\x1f");
    words.erase(std::ranges::find(words, "RESULT_VARIABLE"), words.end());
    const auto output = std::ranges::find(words, "-o");
    if (words.end() - output > 1 && words[1] != "-E" &&  // A verbose build runs `cmake -E echo`.
        std::filesystem::path(output[1]).filename() == compile.output.filename()) {
      return {std::move(words), compile.directory, compile.output};
    }
  }
  throw os::Error(fmt::format("FindCUDA's script for {} runs no nvcc command that cuweld can read",
                              compile.source.filename().string()),
                  "if the project has its own copy of FindCUDA, try with CMake's");
}

}  // namespace cuweld::migrate
