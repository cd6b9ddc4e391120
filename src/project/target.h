#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/trace.h"
#include "project/value.h"

namespace cuweld::project {

struct Target;

// One real command of the build, with launchers removed and response files expanded.
struct Step {
  std::vector<std::string> arguments;  // The first is the compiler or linker.
  std::filesystem::path directory;
  std::filesystem::path output;  // Absolute. It exists only if a build got that far.
  bool made = false;             // The output comes from this build, not from an earlier one.

  // The add_custom_command() behind it, which may be FindCUDA's. Null for CMake's own rules.
  const Call* custom = nullptr;

  bool has(std::string_view argument) const;
};

struct Compile : Step {
  const Target* target = nullptr;  // Null for a custom command whose output is in no target.
  std::filesystem::path source;
  std::string language;  // CMake's name. "CUDA" also for whatever FindCUDA hands to nvcc.
  bool by_findcuda = false;
  std::vector<std::string> script_command;  // How the build runs FindCUDA's script for it.

  bool is_cuda() const { return language == "CUDA"; }

  // The directories that -I, -isystem, -iquote and -idirafter name, in the order of the command.
  std::vector<std::filesystem::path> include_folders() const;
};

struct Source {
  std::filesystem::path path;        // Absolute.
  Word listed;                       // Where it was given to the target. `call` may be null.
  const Compile* compile = nullptr;  // Null if nothing compiles it, or the configure failed.
};

enum class TargetType {
  executable,
  static_library,
  shared_library,
  module_library,
  object_library,
  other,  // An interface library, or an imported one of unknown type.
};

struct Target {
  std::string name;
  TargetType type = TargetType::other;
  bool imported = false;
  const Call* created_by = nullptr;  // The add_library() or add_executable(), perhaps in a module.

  // The properties when the configure ended, with generator expressions unevaluated. They come from
  // target_*() commands, from the directory and from CMAKE_* variables.
  Properties properties;

  std::vector<Source> sources;

  // The rest is known only if the configure succeeded.
  std::filesystem::path artifact;  // Empty for an object or interface library.
  bool made = false;               // The build has made the artifact, or else all the objects.
  std::vector<const Compile*> compiles;
  std::optional<Step> device_link;
  std::optional<Step> link;  // Empty for a static library.

  // The project's libraries that it links, directly or not, and the object libraries whose objects
  // it contains.
  std::vector<const Target*> inputs;

  const Directory& directory() const { return *created_by->directory; }
  const Value* property(std::string_view key) const { return find(properties, key); }
  bool is_on(std::string_view key) const;

  // A shared library or a module.
  bool is_shared() const;

  // Whether a host linker makes it: an executable, a shared library or a module.
  bool is_linked() const { return is_shared() || type == TargetType::executable; }

  // Whether one of FindCUDA's macros created it.
  bool by_findcuda() const;

  // The call that declares the target in a user's eyes: `add_gpu_library(x ...)`, not the
  // add_library() inside that function. Null if the project's files have no such call.
  const Call* declaration() const;
};

}  // namespace cuweld::project
