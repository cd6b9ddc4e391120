// An nvcc command that compiles one file to an object, with nothing in it that is not understood.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::nvcc {

struct Option {
  std::string name;  // The long one, without dashes. Empty for the source, or a forwarded option.
  std::string value;
  bool is_path = false;
};

struct DependencyFile {
  std::string path;
  std::string target;
  bool with_system_headers = true;
  bool with_phony_targets = false;
};

struct CompileCommand {
  // In order, with those of option files and of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS. Those
  // that only say where the results go are left out.
  std::vector<Option> options;

  std::string source;
  std::string object;
  std::optional<DependencyFile> dependency_file;

  bool has(std::string_view name) const;
  bool asks_the_gpu() const;  // -arch=native
};

// Throws UnsupportedCommand for any other command.
CompileCommand read_compile_command(const std::vector<std::string>& arguments);

}  // namespace cuweld::nvcc
