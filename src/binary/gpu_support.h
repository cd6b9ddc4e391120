// Which GPUs can run the device code in a binary.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arch/compatibility.h"
#include "binary/binary.h"

namespace cuweld::binary {

// From nvcc's manual, under --compress-mode.
inline constexpr arch::Version first_driver_with_zstd = {12, 4};

// Ordered from best to worst.
enum class RunMode { natively, by_jit, no };

// Why a module does not load on a GPU.
enum class LoadError {
  none,
  no_code,              // The module was not compiled for this GPU.
  left_out_of_link,     // Likewise, although its device link was made for this GPU.
  not_linked_for_gpu,   // It has LTO code for this GPU, but its device link was made for others.
  never_linked,         // It is relocatable, and went into a shared library with no device link.
  toolkit_too_new,      // Its toolkit has a higher major version than the driver.
  too_new_to_link,      // The driver must link it, and is older than its toolkit.
  ptx_too_new,          // The driver does not support its PTX ISA.
  compression_too_new,  // The driver does not support zstd.
};

// The details of a LoadError.
struct LoadFailure {
  LoadError error = LoadError::none;
  std::size_t module = 0;                // The module at fault, as an index into modules().
  std::string symbol;                    // A symbol that it defines, if there is one.
  std::optional<arch::Version> toolkit;  // The CUDA release that built it.
  std::optional<arch::Version> ptx;      // The ISA, for ptx_too_new.
};

// Whether a binary's device code runs on one GPU. Only modules with kernels or variables count, and
// the worst of them decides. Relocatable code that still needs a device link is judged by what
// that link could make of it.
struct GpuVerdict {
  RunMode runs = RunMode::natively;
  std::size_t modules = 0;              // How many modules count. If none, there is nothing to run.
  std::vector<std::size_t> failing;     // The modules that would not load.
  std::optional<arch::Version> ptx;     // The newest PTX ISA that the driver must compile.
  std::optional<arch::Version> linker;  // The newest toolkit whose machine code it must link.
  LoadFailure failure;                  // Why the first of `failing` would not load.
};

GpuVerdict runs_on(const Binary& binary, const arch::Gpu& gpu);

struct FailureMessage {
  std::string cause;  // "it has machine code for sm_80, and no PTX"
  std::string help;   // "compile with -gencode arch=compute_90,code=sm_90 ..."
};

// Both strings are empty if the binary runs.
FailureMessage describe_failure(const Binary& binary, const arch::Gpu& gpu,
                                const GpuVerdict& verdict);

// The known GPUs that a binary runs on, oldest first.
struct SupportedGpus {
  std::vector<arch::Architecture> natively;
  std::vector<arch::Architecture> by_jit;
  std::vector<arch::Architecture> in_part;  // Some modules run, and some do not.
  bool future_gpus = false;      // Whether its PTX will run on GPUs that do not exist yet.
  bool has_device_code = false;  // Whether any module has kernels or variables.

  // Returns a phrase such as "runs natively on sm_90, and by JIT on sm_100 and newer".
  std::string text() const;
};

SupportedGpus supported_gpus(const Binary& binary);

}  // namespace cuweld::binary
