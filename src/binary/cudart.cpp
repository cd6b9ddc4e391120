// Works out how a file links the CUDA runtime.

#include <algorithm>

#include "binary/binary.h"
#include "binary/bytes.h"
#include "os/text.h"

namespace cuweld::binary {
namespace {

bool is_runtime_library(std::string_view name) {
  // A wheel's copy has a hash in its name: libcudart-9335f6a2.so.12.
  return name.starts_with("libcudart") || name.starts_with("cudart64_");
}

bool is_runtime_function(std::string_view name) {
  if (name.starts_with("__imp_")) name.remove_prefix(6);
  if (name.starts_with("__cudaRegisterLinkedBinary")) return false;  // A device link defines it.
  if (name.starts_with("__")) name.remove_prefix(2);
  return name.size() > 4 && name.starts_with("cuda") && name[4] >= 'A' && name[4] <= 'Z';
}

// A stripped or Windows program lacks the static runtime's symbols, but still has its strings.
bool holds_runtime_messages(const HostFile& file) {
  // Only the runtime itself names this error. The string is split so that cuweld does not match.
  const std::string error_name = std::string("cudaError") + "ApiFailureBase";
  for (const HostFile::Section& section : file.sections()) {
    if (section.name != ".rodata" && section.name != ".rdata") continue;
    return os::contains(section.bytes, error_name) &&
           os::contains(section.bytes, "cuDriverGetVersion");
  }
  return false;
}

}  // namespace

Runtime Binary::runtime() const {
  if (std::ranges::any_of(needed_libraries(), is_runtime_library)) return Runtime::shared_library;
  bool calls_runtime = false;
  for (const HostSymbol& symbol : host_symbols()) {
    if (symbol.defined && symbol.name == "cudaGetLastError") {
      // The static runtime hides its functions, so a library that exports them is the shared one.
      return is_linked() && symbol.exported ? Runtime::shared_library : Runtime::static_library;
    }
    calls_runtime |=
        !symbol.defined && symbol.binding == Binding::global && is_runtime_function(symbol.name);
  }
  if (calls_runtime) return Runtime::unresolved;
  if (!is_linked()) return registers_modules_ ? Runtime::unresolved : Runtime::unused;
  const bool has_runtime = registers_modules_ || with_file_name(path_.string(), [&] {
                             return holds_runtime_messages(*hosts_.front().file);
                           });
  return has_runtime ? Runtime::static_library : Runtime::unused;
}

}  // namespace cuweld::binary
