// The model of a project: what CMake and the build really did. The readers in readers/ fill in a
// ProjectData, and everything else reads that through a Project.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "buildlog/log.h"
#include "os/process.h"
#include "project/origin.h"
#include "project/target.h"
#include "project/trace.h"
#include "project/variables.h"

namespace cuweld::project {

// The result of a traced configure, and of the build if there was one.
struct CMakeRun {
  std::filesystem::path source;  // Both paths are absolute, and spelt as CMake was given them.
  std::filesystem::path build;
  std::string configuration;  // For a multi-configuration generator. Empty means its first.
  os::Outcome configured;     // Default-constructed if an earlier configure is still up to date.
  std::optional<os::Outcome> built;
};

// A field is empty if the project never looked for that tool.
struct Tools {
  std::string cmake_version;
  std::filesystem::path cuda_compiler;  // Native CUDA's or FindCUDA's; else the nvcc on PATH.
  std::string cuda_compiler_id;         // "NVIDIA" or "Clang".
  std::string cuda_version;             // "13.0.88".
  std::filesystem::path toolkit_root;
  std::filesystem::path cuda_host_compiler;  // Empty if nvcc picks its own.
  std::filesystem::path cxx_compiler;
  std::string cxx_compiler_id;
  std::string cxx_version;
};

struct ProjectData {
  CMakeRun run;
  Trace trace;
  Variables variables;
  std::string configuration;
  Tools tools;
  std::vector<buildlog::Message> messages;

  // These come from the trace.
  std::deque<Target> targets;
  std::vector<const Target*> own_targets;
  std::map<std::string, Target*, std::less<>> targets_by_name;  // Aliases are included.
  std::map<std::filesystem::path, Properties> source_properties;
  std::map<const Directory*, std::map<std::string, const Call*, std::less<>>> enabled_languages;

  // These come from the generated build files, and are empty after a failed configure.
  std::deque<Compile> compiles;
  std::map<std::filesystem::path, const Compile*> compiles_by_output;
  std::map<std::filesystem::path, const Target*> targets_by_output;
  std::map<std::filesystem::path, const Call*> custom_commands_by_output;
};

// Lines of CMake files, each as a path relative to the source directory and a line number.
using LineSet = std::set<std::pair<std::filesystem::path, int>>;

// A query that returns a pointer returns null if there is no answer.
class Project {
 public:
  explicit Project(ProjectData data) : data_(std::move(data)) {}

  const CMakeRun& run() const { return data_.run; }
  bool configured() const { return run().configured.succeeded(); }
  bool built() const { return run().built && run().built->succeeded(); }
  const std::string& configuration() const { return data_.configuration; }  // May be empty.
  const Tools& tools() const { return data_.tools; }
  const Trace& trace() const { return data_.trace; }
  const Variables& variables() const { return data_.variables; }
  const Cache& cache() const { return variables().cache(); }
  const std::deque<Compile>& compiles() const { return data_.compiles; }

  // The errors and warnings of the configure, followed by those of the build.
  const std::vector<buildlog::Message>& messages() const { return data_.messages; }

  // The compile that printed a message, and the target that was being built.
  const Compile* compile_of(const buildlog::Message& message) const;
  const Target* target_of(const buildlog::Message& message) const;

  // The add_custom_command() or add_custom_target() whose command printed a message.
  const Call* custom_command_of(const buildlog::Message& message) const;

  // The absolute path of the file that a message names.
  std::filesystem::path file_of(const buildlog::Message& message) const;

  // Whether a file is in the source tree and not in the build directory.
  bool owns(const std::filesystem::path& file) const;

  // The lines of the project's own files that the configure executed.
  LineSet executed_lines() const;

  // The project() or enable_language() that enabled a language in a directory.
  const Call* enabled_by(const Directory& directory, std::string_view language) const;

  // The targets that the project builds, and its interface libraries, in order of creation.
  const std::vector<const Target*>& targets() const { return data_.own_targets; }

  // This also finds imported targets, and resolves aliases.
  const Target* target(std::string_view name) const;

  // What set_source_files_properties() and set_property(SOURCE) set on each file.
  const std::map<std::filesystem::path, Properties>& source_properties() const {
    return data_.source_properties;
  }

  // The targets whose usage requirements reach a target, including imported ones.
  std::vector<const Target*> used_by(const Target& target) const;

  // Every word that may have put a flag on a compile, or on a target's compiles of one language.
  // They come from variables, directories, source files, the target and its libraries. Generator
  // expressions are not evaluated, so search these only for flags that the real command has.
  std::vector<Word> flag_words(const Compile& compile) const;
  std::vector<Word> flag_words(const Target& target, std::string_view language) const;

  // The same for a target's link and device link, including its libraries.
  std::vector<Word> link_words(const Target& target) const;

  // Traces each flag word that contains `token` back to where it was written.
  std::vector<OriginChain> origins(const Compile& compile, std::string_view token) const;

 private:
  ProjectData data_;
};

}  // namespace cuweld::project
