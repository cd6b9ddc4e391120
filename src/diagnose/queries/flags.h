// Compile and link flags: on the build's command lines, and in the CMake code that they came from.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/context.h"
#include "nvcc/command_line.h"

namespace cuweld::diagnose {

// An option, with its value if that is a separate argument.
struct Flag {
  std::string option;
  std::string value;

  std::string text() const { return value.empty() ? option : option + " " + value; }
  bool operator==(const Flag&) const = default;

  // Its name in the table of nvcc's options, such as "generate-code" for -gencode. May be empty.
  std::string_view name() const { return nvcc::parse_option(option).name; }
};

// Pairs each option of a command line with its value.
std::vector<Flag> flags_of(const std::vector<std::string>& arguments);

// For a message: "`-G`", "`-G` and `-dc`", or "`-G`, `-dc` and 3 more".
std::string quote_flags(const std::vector<Flag>& flags);

// The short and the long spelling of one of nvcc's options, given its name.
std::vector<std::string> spellings_of(std::string_view name);

// Whether an option's value is a list of flags for another tool, as that of -Xcompiler is.
bool forwards_flags(std::string_view option);

// Whether a message, or any error of a step, is about the command line rather than the code.
bool is_about_arguments(const Message& message);
bool failed_on_arguments(const Context& context, const Step& step);

bool runs_nvcc(const Project& project, const Step& step);

// Whether a C or C++ step runs a compiler that accepts CUDA, such as nvc++, Kokkos's nvcc_wrapper,
// or Clang with -x cuda.
bool compiler_accepts_cuda(const Step& step);

// Whether CMake itself compiles a target's C or C++ file with an ordinary host compiler.
bool is_plain_host_compile(const Compile& compile);

// Whether a compile makes an object with relocatable device code.
bool is_relocatable(const Compile& compile);

// The flags that reach the host compiler, directly or through nvcc.
std::vector<std::string> host_flags_of(const Compile& compile);

// The standard that a flag, or the last such flag of a step, selects: 17 for -std=c++17 and
// -std=gnu++1z, and 3 for C++98. Empty if it selects none that is known.
std::optional<int> standard_of(const Flag& flag);
std::optional<int> standard_of(const Step& step);

// The property that gives a target's CUDA sources their standard: CUDA_STANDARD if it is set, or
// else CXX_STANDARD.
std::string_view cuda_standard_property(const Target& target);

// The arguments in a CMake value, assuming that all its generator expressions are true. Spaces
// separate arguments too.
std::vector<std::string> arguments_in(std::string_view text);

// False if a generator expression such as $<COMPILE_LANGUAGE:...> excludes a word from a language.
bool applies_to_language(const Word& word, std::string_view language);

// The origins of one of nvcc's options in a compile, in either spelling.
OriginChains origins_of_option(const Project& project, const Compile& compile,
                               std::string_view name);

// The origins of an argument among the flag words of a compile in `language`, or of a link if
// `language` is empty.
OriginChains origins_of_argument(const Project& project, const Words& words,
                                 std::string_view argument, std::string_view language = {});

}  // namespace cuweld::diagnose
