// CMake gives CUDA files the standard of C++ files, or else the C++ compiler's default. FindCUDA
// left the choice to the project's flags and to nvcc. Even nvcc's own default means something else
// once it is spelt out, since the host compiler then loses its GNU extensions.
#include "migrate/rewrite/passes.h"

namespace cuweld::migrate {

void keep_standard(Job& job) {
  if (job.flags_name_standard || !job.compiles_objects()) return;
  if (!job.has_native_compiles()) {
    job.after_enabling.emplace_back(
        R"(set(CMAKE_CUDA_STANDARD_DEFAULT "") # CMake adds no -std: the flags or nvcc choose.)");
    return;
  }
  // The native files need their standard, so the others get one that stands for no flag.
  append(job.after_enabling, {"# CUDA_STANDARD 03 adds no -std: the flags or nvcc choose.",
                              R"(set(CMAKE_CUDA03_STANDARD_COMPILE_OPTION ""))",
                              R"(set(CMAKE_CUDA03_EXTENSION_COMPILE_OPTION ""))"});
  job.properties.emplace_back("CUDA_STANDARD 03");
}

}  // namespace cuweld::migrate
