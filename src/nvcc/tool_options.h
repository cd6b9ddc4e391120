// Which options of the tools that nvcc runs can be cached: those that are known to read no further
// file, and to write none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::nvcc {

// For an option of the host compiler that is one word.
bool is_cacheable_host_option(std::string_view option);

// Throws UnsupportedCommand for the first option that cannot be cached.
void require_cacheable_host_options(const std::vector<std::string>& words);

// The same for a list of options for ptxas, cudafe++, cicc or fatbinary. `source` says where the
// list comes from, such as "-Xptxas" or "PTXAS_FLAGS".
void require_cacheable_device_options(std::string_view list, std::string_view source);

}  // namespace cuweld::nvcc
