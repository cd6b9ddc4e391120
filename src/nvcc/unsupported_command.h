#pragma once

#include <stdexcept>

namespace cuweld::nvcc {

// Something about a command is not understood well enough to do it in nvcc's place. The text
// completes "nvcc ran unchanged because of ...", and is counted in the cache's statistics.
class UnsupportedCommand : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cuweld::nvcc
