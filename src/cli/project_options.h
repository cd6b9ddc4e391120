#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.h"
#include "diagnose/context.h"

namespace cuweld::cli {

// What the commands that examine a project share: [DIR] [--gpu SM] [--platform NAME] [-- ARGS].
class ProjectOptions {
 public:
  // The object must not move until the options are parsed.
  void declare(CLI::App& command);
  void declare_operands(CLI::App& command);  // Only DIR and ARGS.

  // Each throws os::Error for bad usage.
  std::filesystem::path folder() const;
  std::vector<std::string> cmake_arguments() const;
  diagnose::Options diagnose_options() const;

 private:
  std::string first_operand_ = ".";
  std::vector<std::string> other_operands_;
  std::string gpu_;
  std::string platform_;
};

}  // namespace cuweld::cli
