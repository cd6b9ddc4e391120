#include "migrate/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "os/text.h"
#include "project/value.h"

namespace cuweld::migrate {
namespace {

// "-D NAME=value" may be one argument or two.
std::vector<std::string> with_definitions_joined(const std::vector<std::string>& arguments) {
  std::vector<std::string> joined;
  for (const std::string& argument : arguments) {
    if (!joined.empty() && joined.back() == "-D") {
      joined.back() += argument;
    } else {
      joined.push_back(argument);
    }
  }
  return joined;
}

std::string defined_by(const std::string& argument) {
  return argument.starts_with("-D") ? argument.substr(2, argument.find_first_of(":=") - 2) : "";
}

}  // namespace

bool defines(const std::vector<std::string>& arguments, std::string_view variable) {
  return std::ranges::count(with_definitions_joined(arguments), variable, defined_by) > 0;
}

std::vector<std::string> translated_arguments(const std::vector<std::string>& arguments,
                                              const std::string& flags_variable,
                                              const std::string& nvcc) {
  std::vector<std::string> translated;
  for (const std::string& argument : with_definitions_joined(arguments)) {
    const std::string name = defined_by(argument);
    const std::string value = argument.substr(argument.find('=') + 1);
    if (os::is_one_of(name, {"CUDA_TOOLKIT_ROOT_DIR", "CUDA_NVCC_EXECUTABLE"})) {
      const std::filesystem::path root = std::filesystem::path(nvcc).parent_path().parent_path();
      translated.push_back("-DCMAKE_CUDA_COMPILER=" + nvcc);
      translated.push_back("-DCUDAToolkit_ROOT=" + root.string());
    } else if (name.starts_with("CUDA_NVCC_FLAGS")) {
      const bool is_string = flags_variable == "CMAKE_CUDA_FLAGS";
      translated.push_back("-D" + flags_variable + name.substr(15) + "=" +
                           (is_string ? os::replace_all(value, ";", " ") : value));
    } else if (os::is_one_of(name, {"CUDA_HOST_COMPILER", "CUDA_SEPARABLE_COMPILATION"})) {
      // The project may have kept the old name as an option.
      translated.insert(translated.end(), {argument, fmt::format("-DCMAKE_{}={}", name, value)});
    } else if (name == "CMAKE_DISABLE_FIND_PACKAGE_CUDA" && project::Value{value}.is_true()) {
      translated.insert(translated.end(), {"-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON",
                                           "-DCMAKE_CUDA_COMPILER=NOTFOUND"});
    } else {
      translated.push_back(argument);
    }
  }
  return translated;
}

}  // namespace cuweld::migrate
