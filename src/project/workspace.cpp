#include "project/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ctime>
#include <thread>

#include "os/environment.h"
#include "os/error.h"
#include "os/text.h"
#include "project/containment.h"
#include "project/recording.h"

namespace cuweld::project {
namespace {

namespace fs = std::filesystem;

os::Command cmake(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "cmake");
  // A project that stamps its build with the time must not differ from one run to the next.
  static const std::string now =
      os::environment("SOURCE_DATE_EPOCH").value_or(std::to_string(std::time(nullptr)));
  return {.arguments = std::move(arguments),
          .environment = {{"LANGUAGE", "en"},  // The rules read messages in English.
                          {"NINJA_STATUS", "[%f/%t] "},
                          {"GIT_OPTIONAL_LOCKS", "0"},
                          {"SOURCE_DATE_EPOCH", now}}};
}

bool is_utf8(std::string_view text) {
  int owed = 0;
  for (const char c : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(c));
    if ((ones == 1) != (owed > 0)) return false;
    owed = ones == 1 ? owed - 1 : std::max(ones - 1, 0);
  }
  return owed == 0;
}

// Whatever CMake remembers of an earlier configure. The objects stay.
void forget_configure(const fs::path& build) {
  fs::remove(build / "CMakeCache.txt");
  fs::remove_all(build / ".cmake");
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(build / "CMakeFiles", missing)) {
    if (fs::exists(entry.path() / "CMakeSystem.cmake", missing)) fs::remove_all(entry.path());
  }
}

std::set<fs::path> contents_of(std::vector<fs::path> folders) {
  std::set<fs::path> contents;
  while (!folders.empty()) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      const std::string name = entry.path().filename().string();
      if (name.starts_with('.') || os::is_one_of(name, {"CMakeFiles", "_deps"})) continue;
      if (fs::exists(entry.path() / ".git", ignored)) continue;
      contents.insert(entry.path());
      if (!entry.is_symlink() && entry.is_directory()) folders.push_back(entry.path());
    }
  }
  return contents;
}

}  // namespace

fs::path project_folder(const fs::path& given) {
  const fs::path folder = given.filename() == "CMakeLists.txt" ? given / ".." : given;
  const fs::path whole = fs::weakly_canonical(fs::absolute(folder).lexically_normal());
  if (!fs::is_directory(whole)) throw os::Error(fmt::format("{} is not a folder", given.string()));
  if (!fs::exists(whole / "CMakeLists.txt")) {
    throw os::Error(fmt::format("there is no CMakeLists.txt in {}", whole.string()),
                    "name the folder that holds the project's top CMakeLists.txt");
  }
  if (!is_utf8(whole.string())) {
    throw os::Error(fmt::format("the path {} is not UTF-8, and CMake garbles it", whole.string()),
                    "rename or move the folder");
  }
  os::read_file(whole / "CMakeLists.txt");
  if (!os::find_program("cmake")) {
    throw os::Error("there is no cmake on PATH", "install CMake 3.22 or later");
  }
  return fs::canonical(whole);
}

Workspace::Workspace(const fs::path& folder, std::vector<std::string> cmake_arguments)
    : original_(project_folder(folder)),
      cmake_arguments_(std::move(cmake_arguments)),
      mirror_(original_, scratch_.path() / "source"),
      source_(mirror_.copy()) {
  contain_configure(mirror_);
}

Run Workspace::run(bool with_build, const os::LineHandler& on_line) {
  Run run = configure(/*afresh=*/true, on_line);
  if (with_build && run.configured.succeeded()) run.built = build_all(Project(run), on_line);
  return run;
}

Run Workspace::configure(bool afresh, const os::LineHandler& on_line) {
  if (afresh) forget_configure(build());
  os::Command configure = cmake(cmake_arguments_);
  configure.arguments.insert(configure.arguments.end(),
                             {"-S", source_.string(), "-B", build().string()});
  // export(PACKAGE) would list the scratch folder in the user's home.
  configure.arguments.emplace_back("-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON");
  // Ninja is the one that gets furthest past a failure.
  if (!os::environment("CMAKE_GENERATOR") && os::find_program("ninja")) {
    configure.environment["CMAKE_GENERATOR"] = "Ninja";
  }
  Run run{.source = source_, .build = build()};
  const std::set<fs::path> earlier = contents_of({source_, build()});
  run.configured = run_recorded(std::move(configure), build(), on_line);
  std::ranges::set_difference(contents_of({source_, build()}), earlier,
                              std::inserter(made_by_configures_, made_by_configures_.end()));
  if (!reached_project(build())) {
    const std::size_t error = run.configured.output.find("CMake Error: ");
    if (error != std::string::npos && !os::contains(run.configured.output, "CMakeLists.txt")) {
      throw os::Error(in_original(os::split(run.configured.output.substr(error), "\n").front()),
                      "check the arguments after --");
    }
  }
  return run;
}

os::Outcome Workspace::build_all(const Project& configured, const os::LineHandler& on_line) {
  contain_build(mirror_, configured, build().parent_path());
  os::Command command = cmake({"--build", build().string()});
  if (fs::exists(build() / "build.ninja")) {
    command.arguments.insert(command.arguments.end(), {"--", "-k", "0"});
  } else {
    const std::string cores = std::to_string(std::max(1U, std::thread::hardware_concurrency()));
    const std::string jobs = os::environment("CMAKE_BUILD_PARALLEL_LEVEL").value_or(cores);
    command.arguments.insert(command.arguments.end(), {"--parallel", jobs, "--", "-k"});
  }
  os::Outcome outcome = os::run(command, on_line);

  std::map<std::string, std::string> printed;
  std::string* current = nullptr;
  for (const std::string& line : os::split(outcome.output, "\n")) {
    if (line.starts_with('[')) {
      const std::size_t start = line.find("] Building ");
      current = start == std::string::npos ? nullptr : &printed[line.substr(start)];
    } else if (current && !line.starts_with("ninja: ")) {
      *current += line + '\n';
    }
  }
  for (const auto& [step, text] : printed_by_object_) {
    const bool is_warning = !text.empty() && !os::contains(text, "FAILED: ");
    if (is_warning && printed.try_emplace(step, text).second) {
      outcome.output += fmt::format("[1/1{}\n{}", step, text);
    }
  }
  printed_by_object_ = std::move(printed);
  return outcome;
}

std::string Workspace::in_original(std::string text) const {
  text = os::replace_all(std::move(text), mirror_.root().string(), "");
  return os::replace_all(std::move(text), build().string(), "<build>");
}

}  // namespace cuweld::project
