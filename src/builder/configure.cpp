#include "builder/configure.h"

#include <fmt/core.h>

#include <algorithm>

#include "builder/architectures.h"
#include "builder/build_types.h"
#include "builder/configure_stamp.h"
#include "builder/launcher_hook.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/files.h"
#include "os/hash.h"
#include "os/shared_files.h"
#include "os/text.h"
#include "project/readers/file_api.h"
#include "project/readers/read_project.h"
#include "project/run_cmake.h"

namespace cuweld::builder {
namespace {

namespace fs = std::filesystem;

// This also looks in branches that were not taken.
bool may_set_build_type(const listfile::File& file) {
  return std::ranges::any_of(file.commands(), [](const listfile::Command& command) {
    return !os::is_one_of(command.name, {"if", "elseif"}) &&
           (command.find("CMAKE_BUILD_TYPE") || command.find("CMAKE_BUILD_TYPE_INIT"));
  });
}

class Configurer {
 public:
  Configurer(const Request& request, const project::CMakeRun& run, bool may_use_ninja,
             const os::LineHandler& on_line)
      : request_(request), run_(run), may_use_ninja_(may_use_ninja), on_line_(on_line) {}

  os::Outcome configure() {
    if (os::try_read(stamp_file()) == configure_stamp(command(), run_)) return {};
    if (request_.configuration.empty() && (!had_cache_ || is_cache_of_failed_configure())) {
      if (had_cache_) forget_build_type();
      return configure_with_some_build_type();
    }
    if (had_cache_) return run_cmake(DefaultType::none);

    os::Outcome outcome = run_cmake(DefaultType::none);
    if (!outcome.succeeded() || !has_multi_config_cache()) return outcome;
    is_multi_config_ = true;
    return reconfigure(DefaultType::none, "this generator takes no CMAKE_BUILD_TYPE");
  }

 private:
  enum class DefaultType { none, release };

  fs::path folder() const { return project::state_folder(run_.build); }
  fs::path stamp_file() const { return folder() / "fingerprint"; }

  // After a failed configure this file holds a hash of the cache, because the project may not have
  // had the chance to choose a build type.
  fs::path failed_cache_file() const { return folder() / "failed_cache_file"; }
  project::Cache cache() const { return project::read_cache(run_.build); }
  bool has_multi_config_cache() const { return project::is_multi_config(cache()); }
  fs::path cache_file() const { return run_.build / "CMakeCache.txt"; }
  std::string cache_digest() const {
    return os::hash(os::try_read(cache_file()).value_or("")).hex();
  }
  bool is_cache_of_failed_configure() const {
    return os::try_read(failed_cache_file()) == cache_digest();
  }

  bool is_new_folder() const {
    return !fs::exists(cache_file()) || os::has(request_.cmake_arguments, "--fresh");
  }

  bool has_argument_with(std::string_view variable) const {
    return std::ranges::any_of(request_.cmake_arguments, [&](const std::string& word) {
      return os::contains(word, variable);
    });
  }

  // The build type is Release only if nothing else chooses one.
  os::Outcome configure_with_some_build_type() {
    if (has_argument_with("CMAKE_BUILD_TYPE") || os::environment("CMAKE_BUILD_TYPE")) {
      return run_cmake(DefaultType::release);
    }
    os::Outcome outcome = try_both_build_types();
    const std::string cached = cache()["CMAKE_BUILD_TYPE"].value;
    if (!outcome.succeeded() && os::is_one_of(cached, {"", "Release"})) {
      os::write_file(failed_cache_file(), cache_digest());
    }
    return outcome;
  }

  // A project's own default shows only in a configure without ours. The more likely case is tried
  // first.
  os::Outcome try_both_build_types() {
    const fs::path top = run_.source / "CMakeLists.txt";
    os::Outcome outcome;
    if (may_set_build_type({top, os::read_file(top)})) {
      outcome = run_cmake(DefaultType::none);
    } else {
      outcome = run_cmake(DefaultType::release);
      if (!outcome.succeeded() || !may_override_project_default()) return outcome;
      outcome = reconfigure(DefaultType::none, "the project may choose its own build type");
    }
    if (!outcome.succeeded() || build_type() != "") return outcome;
    return reconfigure(DefaultType::release, "nothing chose a build type, so it is Release");
  }

  // Empty for a multi-configuration generator.
  std::optional<std::string> build_type() const {
    if (has_multi_config_cache()) return std::nullopt;
    const std::vector<std::string> names = project::generated_configurations(run_.build);
    return names.empty() ? "" : names.front();
  }

  bool may_override_project_default() const {
    const project::Cache entries = cache();
    return build_type() == "Release" &&
           std::ranges::any_of(trace_.scripts(), [&](const auto& entry) {
             return is_user_script(entry.second, run_.build, entries) &&
                    may_set_build_type(entry.second.syntax());
           });
  }

  // A cache from an earlier run has the user's options, so only the build type is removed from it.
  void forget_build_type() const {
    if (!had_cache_) {
      fs::remove(cache_file());
      return;
    }
    std::string text = os::read_file(cache_file());
    const std::size_t entry = text.find("\nCMAKE_BUILD_TYPE:");
    if (entry == std::string::npos) return;
    const std::size_t help = std::min(text.rfind("\n\n", entry), entry);
    os::write_file(cache_file(), text.erase(help, text.find('\n', entry + 1) - help));
  }

  os::Outcome reconfigure(DefaultType build_type, std::string_view reason) {
    on_line_(fmt::format("-- cuweld: configuring afresh, as {}", reason));
    forget_build_type();
    return run_cmake(build_type);
  }

  os::Command command() const {
    os::Command command =
        project::cmake_command({"-S", run_.source.string(), "-B", run_.build.string()});
    std::vector<std::string>& arguments = command.arguments;
    if (!request_.preset.empty()) arguments.push_back("--preset=" + request_.preset);
    if (!request_.configuration.empty() && !is_multi_config_) {
      arguments.push_back("-DCMAKE_BUILD_TYPE=" + request_.configuration);
    }
    if (!request_.architectures.empty()) {
      arguments.push_back("-DCMAKE_CUDA_ARCHITECTURES=" +
                          cmake_architectures(request_.architectures));
    }
    arguments.insert(arguments.end(), request_.cmake_arguments.begin(),
                     request_.cmake_arguments.end());
    return command;
  }

  os::Outcome run_cmake(DefaultType build_type) {
    os::Command hooked = command();
    if (build_type == DefaultType::release) add_default(hooked, "CMAKE_BUILD_TYPE", "Release");
    if (is_new_folder() && may_use_ninja_ && !has_argument_with("CMAKE_MAKE_PROGRAM") &&
        os::find_program("ninja")) {
      add_default(hooked, "CMAKE_GENERATOR", "Ninja");
    }
    fs::create_directories(folder());
    fs::remove(stamp_file());
    fs::remove(failed_cache_file());
    add_launcher_hook(hooked, folder());

    const os::Timestamp start;
    start.await_next_tick();
    os::Outcome outcome = project::run_traced_configure(std::move(hooked), run_.build, on_line_);
    if (outcome.succeeded()) {
      trace_ = project::read_trace(run_.source, run_.build);
      if (is_repeatable(command(), run_, trace_, start)) {
        os::write_file(stamp_file(), configure_stamp(command(), run_));
      }
    } else if (!project::reached_project(run_.build) &&
               !os::contains(outcome.output, "CMake Error at")) {
      throw os::Error("CMake stopped before it read the project, for the reason above",
                      "check the arguments after --, or start in a new build folder with -B");
    }
    return outcome;
  }

  const Request& request_;
  const project::CMakeRun& run_;
  bool may_use_ninja_;
  const os::LineHandler& on_line_;
  bool had_cache_ = !is_new_folder();
  bool is_multi_config_ = had_cache_ && has_multi_config_cache();
  project::Trace trace_;  // This is from the last configure that succeeded.
};

}  // namespace

os::Outcome configure(const Request& request, const project::CMakeRun& run, bool may_use_ninja,
                      const os::LineHandler& on_line) {
  return Configurer(request, run, may_use_ninja, on_line).configure();
}

}  // namespace cuweld::builder
