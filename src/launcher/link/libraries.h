#pragma once

#include <string>
#include <vector>

#include "launcher/link/crew.h"

namespace cuweld::launcher {

// What nvlink makes of a command's -l options.
struct Libraries {
  std::vector<std::string> archives;
  std::string warnings;  // One for each file that it skips, such as glibc's empty librt.a.
};

// nvlink never says which archive it takes, but it does say which it skips, so it is asked that.
// Throws UnsupportedCommand if its answer does not fit the files that are there.
Libraries find_libraries(const nvcc::NvlinkCommand& link, Crew& crew);

}  // namespace cuweld::launcher
