// What a command checked, so that "no findings" is not mistaken for more than it means.
#pragma once

#include <string>
#include <vector>

namespace cuweld::report {

// A warning about the run or its options. Unlike a finding, it is not a fault of the project.
struct Warning {
  std::string name;
  std::string message;
  std::string help;
};

struct Summary {
  bool configured = false;  // If not, there were no compile commands to check.
  bool built = false;       // Whether a build ran and succeeded.
  std::string configuration;
  std::vector<std::string> targets;
  std::vector<std::string> cuda_files;  // As users are shown them.
  std::vector<std::string> architectures;
  std::vector<Warning> warnings;
};

// "a, b, c, and 5 more".
std::string abridged(std::vector<std::string> names);

std::string as_text(const std::vector<Warning>& warnings, bool colour);

// One line: "judged 2 targets (a, b) and 1 CUDA file (k.cu), for sm_90".
std::string describe(const Summary& summary);

}  // namespace cuweld::report
