// What the host compiler says of itself, given a compile's own options.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/compile/recipe.h"
#include "launcher/compile/survey.h"

namespace cuweld::launcher {

struct HostCompiler {
  bool is_gcc = false;  // Else it is Clang.
  std::string driver;   // The real one, if the command is a wrapper.

  // By what reaches the compiler proper, to which a wrapper may have added.
  bool has_debug_info = false;
  bool is_sanitised = false;

  SearchPath search;
  std::vector<std::string> missing;  // The folders that it was given and that do not exist.

  // Those that it starts, the compiler proper and the assembler, and any file of options.
  std::vector<std::string> programs;

  // Where it seeks such files, whether or not one is there.
  std::vector<std::string> sought;

  // Files that only its driver reads, to choose the options below.
  std::vector<std::string> consulted;

  // Clang's: the folders from whose subfolders it takes the newest GCC, for its C++ library.
  std::vector<std::string> shelves;

  // The compiler proper's options, less those with paths. They show what a wrapper, a specs file or
  // -march=native adds.
  std::vector<std::string> options;
};

// Whether the program that gave that answer is the compiler itself, and no wrapper.
bool is_driver(const std::string& program, const HostCompiler& compiler, const cache::Store* store);

// Whether one of the programs that a driver starts is a wrapper.
bool has_wrapped_part(const std::vector<std::string>& programs, const cache::Store* store);

// Makes debug information name temporary files as if they lay beside the scratch folder, as nvcc's
// do.
std::string option_that_hides(const std::filesystem::path& scratch);

// The compiler and its options, to which the questions below are added.
std::vector<std::string> command_of_host(const Recipe& recipe);

// A verbose compile of an empty file.
std::vector<std::string> question_for_host_compiler(std::vector<std::string> command,
                                                    const std::string& object);

// GCC's answer to this belongs after its first.
std::vector<std::string> question_for_gcc(std::vector<std::string> command);

// Reads what it printed in the C locale. Throws UnsupportedCommand if that is not GCC's or Clang's.
HostCompiler read_host_compilers_answer(std::string_view answer);

}  // namespace cuweld::launcher
