// Which architectures a project asks for, where it says so, and which it needs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arch/architecture.h"
#include "diagnose/context.h"
#include "diagnose/mend.h"
#include "nvcc/arguments.h"
#include "nvcc/toolkit.h"

namespace cuweld::diagnose {

inline constexpr std::string_view architectures_property = "CUDA_ARCHITECTURES";
inline constexpr std::string_view architectures_variable = "CMAKE_CUDA_ARCHITECTURES";

// The GPU that --gpu names, or else this machine's first.
std::optional<arch::Architecture> wanted_gpu(const Context& context);

// The project's toolkit. Empty if its compiler is not an nvcc that runs.
std::optional<nvcc::Toolkit> toolkit_of(const project::Project& project);

// What to do about a GPU that the toolkit does not compile for.
std::string advise_toolkit(const nvcc::Toolkit& toolkit, arch::Architecture gpu);

// The words through which a compile may have got its architectures.
std::vector<project::Word> architecture_words(const project::Project& project,
                                              const project::Compile& compile);

// The same for a configure that failed before there was any compile.
std::vector<project::Word> architecture_words(const project::Project& project);

// A trail from each place that wrote an architecture into the words.
std::vector<project::Trail> architecture_trails(const project::Project& project,
                                                const std::vector<project::Word>& words,
                                                arch::Architecture architecture);

// Whether a value of CMAKE_CUDA_ARCHITECTURES is what CMake chose for want of any.
bool is_cmakes_default(const project::Project& project, const project::Value& value);

// Gives a target the architectures of a library, whatever they come to in another configuration.
Edits copy_architectures(const project::Target& library, const project::Target& target);

bool runs_on(const std::vector<nvcc::Output>& outputs, arch::Architecture gpu);

// "sm_80 and sm_86", as far as they are machine code, or else their PTX.
std::string describe(const std::vector<nvcc::Output>& outputs);

// Whether the build has shown that a file's device code runs on a GPU. Empty if it cannot tell.
std::optional<bool> is_shown_to_run(const project::Step& step, arch::Architecture gpu);

}  // namespace cuweld::diagnose
