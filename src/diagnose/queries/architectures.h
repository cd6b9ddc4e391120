// Which GPU architectures a project builds for, where it says so, and which GPU it must run on.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/context.h"
#include "nvcc/command_line.h"
#include "nvcc/toolkit.h"

namespace cuweld::diagnose {

inline constexpr std::string_view architectures_property = "CUDA_ARCHITECTURES";
inline constexpr std::string_view architectures_variable = "CMAKE_CUDA_ARCHITECTURES";

// The GPU that --gpu names, or else this machine's first.
std::optional<Architecture> target_gpu(const Context& context);

// The project's toolkit. Empty if the CUDA compiler is not nvcc, or does not run.
std::optional<nvcc::Toolkit> toolkit_of(const Project& project);

// Whether an architecture that a toolkit does not support is too old for it, rather than too new.
bool is_too_old_for(const nvcc::Toolkit& toolkit, Architecture architecture);

// The help text for a GPU that the toolkit cannot compile for.
std::string toolkit_advice(const nvcc::Toolkit& toolkit, Architecture gpu);

// The words from which a compile may have got its architectures.
Words architecture_words(const Project& project, const Compile& compile);

// The same for the whole project, when the configure failed and there are no compiles.
Words architecture_words(const Project& project);

// The origins of an architecture among those words.
OriginChains architecture_origins(const Project& project, const Words& words,
                                  Architecture architecture);

// Whether a value of CMAKE_CUDA_ARCHITECTURES is the default that CMake chose because none was set.
bool is_cmake_default(const Project& project, const Value& value);

bool runs_on(const std::vector<nvcc::Output>& outputs, Architecture gpu);

// Whether the file that a step built runs on a GPU. Empty if it was not built or cannot be read.
std::optional<bool> output_runs_on(const Step& step, Architecture gpu);

// "sm_80 and sm_86". Names the PTX only if there is no machine code.
std::string describe(const std::vector<nvcc::Output>& outputs);

}  // namespace cuweld::diagnose
