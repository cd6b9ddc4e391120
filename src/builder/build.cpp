#include "builder/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "arch/architecture.h"
#include "builder/launcher_hook.h"
#include "builder/preset.h"
#include "os/capacity.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/files.h"
#include "os/text.h"
#include "project/recording.h"
#include "project/workspace.h"
#include "sharing/remote_executor.h"

namespace cuweld::builder {
namespace {

namespace fs = std::filesystem;

// A project that has never heard of cuweld knows only CMake's spellings.
std::string cmake_architectures(const std::string& written) {
  std::vector<std::string> entries;
  for (const std::string& word : os::split(written, ",; ")) {
    if (const auto request = arch::Request::parse(word)) {
      entries.push_back(request->text());
    } else if (os::is_one_of(word, {"native", "all", "all-major"})) {
      entries.push_back(word);
    } else {
      throw os::Error(fmt::format("--arch: {} is not an architecture", word),
                      "write a list such as 80,90 or sm_90a, or native, all or all-major");
    }
  }
  return fmt::format("{}", fmt::join(entries, ";"));
}

fs::path build_folder(const Request& request, const fs::path& source) {
  if (!request.build.empty()) return fs::weakly_canonical(fs::absolute(request.build));
  if (request.preset.empty()) return source / "build";
  return preset_build_folder(source, request.preset).value_or(source / "build" / request.preset);
}

os::Command cmake(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "cmake");
  // The rules read messages in English.
  return {.arguments = std::move(arguments),
          .environment = {{"LANGUAGE", "en"}, {"NINJA_STATUS", "[%f/%t] "}}};
}

project::Cache cache_of(const fs::path& build) {
  const fs::path file = build / "CMakeCache.txt";
  return fs::exists(file) ? project::read_cache(os::read_file(file)) : project::Cache();
}

// Empty unless the folder's generator builds several.
std::vector<std::string> configurations_of(const project::Cache& cache) {
  const auto generator = cache.find("CMAKE_GENERATOR");
  const auto types = cache.find("CMAKE_CONFIGURATION_TYPES");
  if (types == cache.end() || generator == cache.end() ||
      !os::starts_with_one_of(generator->second.value, {"Ninja Multi", "Visual Studio"})) {
    return {};
  }
  return os::split(types->second.value, ";");
}

// These would have CMake configure another folder than the one that is then built.
void refuse_other_folders(const std::vector<std::string>& cmake_arguments) {
  for (const std::string& argument : cmake_arguments) {
    if (os::starts_with_one_of(argument, {"-B", "-S", "--preset"})) {
      throw os::Error(fmt::format("{} cannot come after --", argument),
                      "give the project's folder, -B and --preset to cuweld build itself");
    }
  }
}

os::Command configure_command(const Request& request, const project::Run& run) {
  os::Command command = cmake({"-S", run.source.string(), "-B", run.build.string()});
  std::vector<std::string>& arguments = command.arguments;
  if (!request.preset.empty()) arguments.push_back("--preset=" + request.preset);
  if (!request.configuration.empty() && configurations_of(cache_of(run.build)).empty()) {
    arguments.push_back("-DCMAKE_BUILD_TYPE=" + request.configuration);
  }
  if (!request.architectures.empty()) {
    arguments.push_back("-DCMAKE_CUDA_ARCHITECTURES=" + cmake_architectures(request.architectures));
  }
  arguments.insert(arguments.end(), request.cmake_arguments.begin(), request.cmake_arguments.end());

  // Defaults go by the environment, where an argument, a preset and an earlier choice all win.
  if (!os::environment("CMAKE_BUILD_TYPE")) command.environment["CMAKE_BUILD_TYPE"] = "Release";
  if (!os::environment("CMAKE_GENERATOR") && os::find_program("ninja")) {
    command.environment["CMAKE_GENERATOR"] = "Ninja";
  }
  return command;
}

// Whether the folder was last configured by this very command, and nothing has changed since.
bool still_holds(const std::string& command, const fs::path& record, const fs::path& build) {
  return (fs::exists(build / "build.ninja") || fs::exists(build / "Makefile")) &&
         fs::exists(record) && os::read_file(record) == command &&
         project::record_is_current(build, fs::last_write_time(record));
}

os::Outcome configure(const Request& request, const project::Run& run,
                      const os::LineHandler& on_line) {
  os::Command command = configure_command(request, run);
  const fs::path folder = project::trace_file(run.build).parent_path();
  const fs::path record = folder / "command";
  // With the program's date, so that an upgrade replaces the scripts that an older one wrote.
  const std::string text =
      fmt::format("{} {}\n{}\n", os::this_program().string(),
                  fs::last_write_time(os::this_program()).time_since_epoch().count(),
                  fmt::join(command.arguments, "\n"));
  // A preset's files are not among those that CMake lists as read.
  if (request.preset.empty() && !os::has(request.cmake_arguments, "--fresh") &&
      still_holds(text, record, run.build)) {
    return {};
  }

  fs::create_directories(folder);
  fs::remove(record);
  add_launcher_hook(command, folder);
  os::Outcome outcome = project::run_recorded(std::move(command), run.build, on_line);
  if (outcome.succeeded()) {
    os::write_file(record, text);
  } else if (!project::reached_project(run.build) &&
             !os::contains(outcome.output, "CMake Error at")) {
    throw os::Error("CMake stopped before it read the project, for the reason above",
                    "check the arguments after --, or start in a new build folder with -B");
  }
  return outcome;
}

// The configuration to ask a multi-configuration generator for. Empty for any other.
std::string chosen_configuration(const Request& request, const fs::path& build) {
  const std::vector<std::string> known = configurations_of(cache_of(build));
  if (known.empty()) return {};
  if (request.configuration.empty()) return os::has(known, "Release") ? "Release" : known.front();
  for (const std::string& name : known) {
    if (os::lower_case(name) == os::lower_case(request.configuration)) return name;
  }
  throw os::Error(fmt::format("the project has no configuration named {}", request.configuration),
                  fmt::format("it has {}", fmt::join(known, ", ")));
}

// CMake takes any name for a configuration, and builds a misspelt one without optimisation.
bool is_unknown_configuration(const std::string& name, const fs::path& build) {
  const std::string suffix = "_flags_" + os::lower_case(name);
  return std::ranges::none_of(cache_of(build), [&](const auto& entry) {
    return os::lower_case(entry.first).ends_with(suffix) && !entry.second.value.empty();
  });
}

// 0 with no cluster. Plain C++ files take job slots too, and stay here, so the memory must do.
unsigned jobs_for_cluster() {
  if (!os::environment(sharing::cluster_variable)) return 0;
  const int there = sharing::RemoteExecutor(sharing::Role::driver).cluster_cpus();
  const int here = os::usable_cores() + 2;  // As Ninja has it.
  return there == 0 ? 0 : std::clamp(plan::steps_that_fit_in_memory(), here, here + there);
}

os::Command build_command(const Request& request, project::Run& run) {
  const bool by_preset = request.build.empty() && has_build_preset(run.source, request.preset);
  os::Command command = cmake({"--build"});
  std::vector<std::string>& arguments = command.arguments;
  if (by_preset) {
    arguments.push_back("--preset=" + request.preset);
    command.directory = run.source;
  } else {
    arguments.push_back(run.build.string());
  }
  if (!by_preset || !request.configuration.empty()) {
    run.configuration = chosen_configuration(request, run.build);
  }
  if (!run.configuration.empty())
    arguments.insert(arguments.end(), {"--config", run.configuration});

  // Ninja fills the machine by itself. Make must be told.
  unsigned jobs = request.jobs;
  if (jobs == 0 && !by_preset && !os::environment("CMAKE_BUILD_PARALLEL_LEVEL")) {
    jobs = jobs_for_cluster();
    if (jobs == 0 && !fs::exists(run.build / "build.ninja")) {
      jobs = std::max(1U, std::thread::hardware_concurrency());
    }
  }
  if (jobs != 0) arguments.insert(arguments.end(), {"--parallel", std::to_string(jobs)});
  return command;
}

}  // namespace

project::Run build(const Request& request, const os::LineHandler& on_line) {
  refuse_other_folders(request.cmake_arguments);
  project::Run run{.source = project::project_folder(request.source)};
  run.build = build_folder(request, run.source);
  if (fs::exists(run.build) && !fs::is_directory(run.build)) {
    throw os::Error(fmt::format("{} is a file", run.build.string()),
                    "choose a build folder with -B");
  }
  run.configured = configure(request, run, on_line);
  if (!run.configured.succeeded()) return run;
  os::Command command = build_command(request, run);
  if (!request.timeline_log.empty())
    command.environment["CUWELD_TIMELINE"] = request.timeline_log.string();
  run.built = os::run(command, on_line);
  if (!request.configuration.empty() &&
      is_unknown_configuration(request.configuration, run.build)) {
    on_line(
        fmt::format("note: the cache has no flags for the configuration {}; CMake's own are "
                    "Debug, Release, RelWithDebInfo and MinSizeRel",
                    request.configuration));
  }
  return run;
}

}  // namespace cuweld::builder
