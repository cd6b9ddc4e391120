// What the host compiler reports about itself when it is given a compile's own options.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/compile/plan.h"
#include "launcher/keys/dependency_scanner.h"

namespace cuweld::launcher {

struct HostCompiler {
  bool is_gcc = false;  // Otherwise it is Clang.
  std::string driver;   // The real one, if the command is a wrapper.

  // These go by the options of cc1plus or `clang -cc1`, to which a wrapper may have added.
  bool has_debug_info = false;
  bool is_sanitised = false;

  // Those options, less the ones with paths. They show what a specs file or -march=native adds.
  std::vector<std::string> options;

  SearchPath search;
  std::vector<std::string> missing_directories;  // Those of the search path that do not exist.
  std::vector<std::string> programs;             // cc1plus, the assembler, and any file of options.
  std::vector<std::string> searched_files;       // Where it looks for those, found or not.
  std::vector<std::string> config_files;         // Further files that its driver reads.
  std::vector<std::string> gcc_directories;      // Where Clang looks for the newest GCC.
};

// Runs a verbose compile of an empty file, and returns what that prints. `command` is the compiler
// and its options.
std::string ask_for_host_report(Words command, StepRunner& runner);

// Throws UnsupportedCommand unless the report is GCC's or Clang's.
HostCompiler read_host_compiler_report(std::string_view report);

// Both of those, for the plan's compiler. The local cache keeps GCC's report for later compiles.
HostCompiler ask_host_compiler(const CompileJob& job, const CompilePlan& plan, StepRunner& runner);

// Whether the program that gave the report is the compiler itself, and not a wrapper.
bool is_driver(const std::string& program, const HostCompiler& compiler, const cache::Store* store);

// Whether one of the programs that a driver starts is a wrapper.
bool has_wrapped_part(const std::vector<std::string>& programs, const cache::Store* store);

// Makes debug information name temporary files as if they lay in TMPDIR itself, as nvcc's do.
std::string option_to_hide_scratch(const std::filesystem::path& scratch);

}  // namespace cuweld::launcher
