// Edits of architectures, in whatever form they are written: 86, 8.6, 86-real, or inside a flag.
#pragma once

#include <functional>
#include <optional>

#include "arch/architecture.h"
#include "diagnose/mend.h"

namespace cuweld::diagnose {

// What becomes of an architecture: itself, another, or nothing.
using Substitute = std::function<std::optional<arch::Architecture>(arch::Architecture)>;

// "86", or "8.6" if the model has a dot.
std::string spelt_like(std::string_view model, arch::Architecture architecture);

// Applies a substitution to all that a mention's argument names.
Edits substitute_architectures(const project::Mention& mention, const Substitute& substitute);

// FindCUDA's cuda_select_nvcc_arch_flags() turns words such as `Common` into architectures of its
// own choosing. This makes such a call select one.
Edits select_architecture(const project::Mention& mention, arch::Architecture architecture);

// Adds an architecture after the one that a mention names, in the same form.
Edits add_architecture(const project::Mention& mention, arch::Architecture architecture);

}  // namespace cuweld::diagnose
