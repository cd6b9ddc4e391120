#include "cli/project_options.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "nvcc/driver.h"
#include "os/error.h"

namespace cuweld::cli {

void ProjectOptions::declare_operands(CLI::App& command) {
  command.add_option("DIR", first_operand_, "The project's folder (default: this one)")
      ->type_name("");
  command.add_option("CMAKE_ARGS", other_operands_, "Arguments for CMake, after --")->type_name("");
}

void ProjectOptions::declare(CLI::App& command) {
  declare_operands(command);
  command.add_option("--gpu", gpu_, "The GPU that the project must run on, such as sm_90")
      ->type_name("SM");
  command.add_option("--platform", platform_, "A further platform that the project must build on")
      ->check(CLI::IsMember({"windows"}));
}

// If no directory is given, the parser puts the first of CMake's arguments in its place.
std::filesystem::path ProjectOptions::folder() const {
  return first_operand_.starts_with('-') ? "." : first_operand_;
}

std::vector<std::string> ProjectOptions::cmake_arguments() const {
  std::vector<std::string> arguments = other_operands_;
  if (first_operand_.starts_with('-')) arguments.insert(arguments.begin(), first_operand_);
  if (!arguments.empty() && !arguments.front().starts_with('-')) {
    throw os::Error(fmt::format("unexpected argument: {}", arguments.front()),
                    "name one folder, and put CMake's options after --");
  }
  return arguments;
}

diagnose::Options ProjectOptions::diagnose_options() const {
  diagnose::Options options{.windows = platform_ == "windows"};
  if (!gpu_.empty()) options.gpu = nvcc::resolve_gpus(gpu_).front().architecture.number;
  return options;
}

}  // namespace cuweld::cli
