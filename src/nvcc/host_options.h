// Tells nvcc's options from a host compiler's, to find those that reach the wrong compiler.
#pragma once

#include <string_view>

namespace cuweld::nvcc {

// Whether a word is an option of nvcc's that GCC and Clang lack. It may include a value.
bool is_nvcc_only(std::string_view word);

// Whether nvcc fails on this option of GCC or cl, even if it is told to forward unknown options.
// `value` is the next word, if the option takes that as its value.
bool is_rejected_by_nvcc(std::string_view word, std::string_view value = {});

// Whether a word is spelt as a host compiler's warning and code generation options are.
bool looks_like_host_option(std::string_view word);

}  // namespace cuweld::nvcc
