// What `nvcc --dryrun` prints: the variables that it would set, and the commands that it would run.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::nvcc {

struct DryRun {
  std::map<std::string, std::string> environment;
  std::vector<std::vector<std::string>> commands;  // Less those that only remove a file.
  std::string dependency_file;                     // What nvcc itself would write, if anything.
  std::string messages;                            // nvcc's own warnings.
};

// `temporary` is the folder of nvcc's temporary files. Throws UnsupportedCommand for a line that
// needs more of a shell than quotes, backslashes and nvcc's own variables.
DryRun read_dry_run(std::string_view text, std::string_view temporary);

// A variable as those commands get it: from the plan's `environment`, or else from ours.
std::string variable_in(const std::map<std::string, std::string>& environment, const char* name);

// The word that follows an option's last use in one of those commands, or nothing.
std::string value_in(const std::vector<std::string>& words, std::string_view option);

}  // namespace cuweld::nvcc
