#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::os {

// A program to run. No shell is involved, so every argument arrives as it is.
struct Command {
  std::vector<std::string> arguments;              // The first is a path, or is sought on PATH.
  std::filesystem::path directory;                 // Empty: ours.
  std::map<std::string, std::string> environment;  // Set on top of ours.
};

struct Outcome {
  int status = 0;      // The exit status, or 128 plus the number of the fatal signal.
  std::string output;  // Standard output and standard error, interleaved. Lines end in \n.

  bool succeeded() const { return status == 0; }
};

// Takes one line of output, without its line end.
using LineHandler = std::function<void(std::string_view)>;

// Runs a command to its end, with nothing on its standard input. May be called from any thread.
// Throws Error if it cannot start. After an interrupt, throws Interrupted once no child is left.
Outcome run(const Command& command, const LineHandler& on_line = {});

// Replaces this program with another, which takes over its streams and gives its exit status.
// Throws Error if that cannot start.
[[noreturn]] void exec(std::vector<std::string> arguments);

}  // namespace cuweld::os
