// Edits of architectures, however they are written: 86, 8.6, 86-real, or inside a flag.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "diagnose/common.h"

namespace cuweld::diagnose {

// Maps an architecture to itself, to its replacement, or to nothing if it is to be removed.
using Substitution = std::function<std::optional<Architecture>(Architecture)>;

// "86", or "8.6" if `example` contains a dot.
std::string format_like(std::string_view example, Architecture architecture);

// "-gencode=arch=compute_86,code=sm_86".
std::string gencode_flag(Architecture architecture);

// Applies a substitution to every architecture in the argument of a mention.
Edits substitute_architectures(const Mention& mention, const Substitution& substitute);

// Makes a call of FindCUDA's cuda_select_nvcc_arch_flags() select one architecture, in place of a
// keyword such as `Common`.
Edits select_architecture(const Mention& mention, Architecture architecture);

// Adds an architecture after the one that a mention names, in the same form.
Edits add_architecture(const Mention& mention, Architecture architecture);

// Gives a target the architectures of a library, by code that reads them from the library's
// property. So it stays right in other configurations.
Edits copy_architectures(const Target& library, const Target& target);

}  // namespace cuweld::diagnose
