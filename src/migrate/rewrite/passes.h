// The passes of a rewrite, in their order. Each has a file of its own.
#pragma once

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

// versions.cpp: asks for a CMake that has the CUDA language, and drops policies that are gone.
void raise_versions(Job& job);

// enabling.cpp: decides where the language is enabled.
void plan_enabling(Job& job);

// Whether some site may run where the project has not enabled the language itself.
bool needs_language(const Job& job);

// Whether a load of FindCUDA always comes after another, which has done all that there is to do.
bool is_repeated_load(const Job& job, const Statement& load);

// switches.cpp: CUDA_SEPARABLE_COMPILATION and the other variables that FindCUDA reads.
void translate_switches(Job& job);

// results.cpp: CUDA_FOUND and the other variables that FindCUDA sets.
void translate_results(Job& job);

// dormant.cpp: keeps what FindCUDA ignored from taking effect.
void keep_dormant(Job& job);

// flags.cpp: CUDA_NVCC_FLAGS, and the C++ flags that FindCUDA handed on.
void translate_flags(Job& job);

// standard.cpp: keeps CUDA files from taking up the standard of C++ files.
void keep_standard(Job& job);

// host_options.cpp: keeps the C++ compiler's options from nvcc, which FindCUDA never gave them to.
void guard_host_options(Job& job);

// architectures.cpp: cuda_select_nvcc_arch_flags().
void translate_architecture_choice(Job& job);

// targets.cpp, objects.cpp and modules.cpp: one site each.
void translate_target(Job& job, const Site& site);
void translate_objects(Job& job, const Site& site);
void translate_modules(Job& job, const Site& site);

// helpers.cpp: FindCUDA's other commands.
void translate_helpers(Job& job);

// packages.cpp: has the project's installed package find the CUDA:: targets that it now names.
void mend_package_files(Job& job);

// language.cpp: find_package(CUDA) itself, with the lines that the other passes want beside it.
void enable_language(Job& job);

}  // namespace cuweld::migrate
