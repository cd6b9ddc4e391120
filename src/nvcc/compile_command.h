// An nvcc command that compiles one file to an object, and has only options that can be cached.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nvcc/command_line.h"

namespace cuweld::nvcc {

struct DependencyFile {
  std::string path;
  std::string target;
  bool with_system_headers = true;
  bool with_phony_targets = false;
};

// The object that nvcc writes if it is given no -o.
std::string default_object(const std::string& source);

struct CompileCommand {
  // Takes the result of parse_invocation(). Throws UnsupportedCommand for any other kind of
  // command.
  explicit CompileCommand(const CommandLine& line);

  // The source and the options for the cache key, in order: all but those that name an output.
  std::vector<Option> options;

  std::string source;
  std::string object;
  std::optional<DependencyFile> dependency_file;

  bool has(std::string_view name) const;
  bool uses_native_architecture() const;  // -arch=native
};

}  // namespace cuweld::nvcc
