#include "migrate/cmake_arguments.h"

#include <algorithm>

#include "migrate/containers.h"
#include "os/text.h"
#include "project/value.h"

namespace cuweld::migrate {
namespace {

// CMake accepts "-D NAME=value" as one argument or as two.
std::vector<std::string> join_definitions(const std::vector<std::string>& arguments) {
  std::vector<std::string> joined;
  for (const std::string& argument : arguments) {
    (!joined.empty() && joined.back() == "-D" ? joined.back() : joined.emplace_back()) += argument;
  }
  return joined;
}

std::string variable_defined_by(const std::string& argument) {
  return argument.starts_with("-D") ? argument.substr(2, argument.find_first_of(":=") - 2) : "";
}

}  // namespace

bool defines(const std::vector<std::string>& arguments, std::string_view variable) {
  return std::ranges::count(join_definitions(arguments), variable, variable_defined_by) > 0;
}

std::vector<std::string> translate_arguments(const std::vector<std::string>& arguments,
                                             const std::string& flags_variable,
                                             const std::filesystem::path& nvcc) {
  constexpr std::string_view old_flags = "CUDA_NVCC_FLAGS";
  std::vector<std::string> translated;
  for (const std::string& argument : join_definitions(arguments)) {
    const std::string name = variable_defined_by(argument);
    const std::string value = argument.substr(argument.find('=') + 1);
    if (os::is_one_of(name, {"CUDA_TOOLKIT_ROOT_DIR", "CUDA_NVCC_EXECUTABLE"})) {
      append(translated, {"-DCMAKE_CUDA_COMPILER=" + nvcc.string(),
                          "-DCUDAToolkit_ROOT=" + nvcc.parent_path().parent_path().string()});
    } else if (name.starts_with(old_flags)) {
      const bool is_string = flags_variable == "CMAKE_CUDA_FLAGS";
      translated.push_back("-D" + flags_variable + name.substr(old_flags.size()) + "=" +
                           (is_string ? os::replace_all(value, ";", " ") : value));
    } else if (os::is_one_of(name, {"CUDA_HOST_COMPILER", "CUDA_SEPARABLE_COMPILATION"})) {
      // The project may have kept the old name as an option.
      append(translated, {argument, fmt::format("-DCMAKE_{}={}", name, value)});
    } else if (name == "CMAKE_DISABLE_FIND_PACKAGE_CUDA" && project::is_true(value)) {
      append(translated,
             {"-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON", "-DCMAKE_CUDA_COMPILER=NOTFOUND"});
    } else {
      translated.push_back(argument);
    }
  }
  return translated;
}

}  // namespace cuweld::migrate
