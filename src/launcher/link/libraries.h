#pragma once

#include <string>
#include <vector>

#include "launcher/link/context.h"

namespace cuweld::launcher {

// What nvlink makes of a command's -l options.
struct Libraries {
  std::vector<std::string> archives;
  std::string warnings;  // One for each file that it skips, such as glibc's empty librt.a.
};

// nvlink never reports which archive it takes, but it does report those that it skips.
// Throws UnsupportedCommand if its answer does not fit the files that are there.
Libraries find_libraries(const nvcc::NvlinkCommand& link, const LinkContext& context);

}  // namespace cuweld::launcher
