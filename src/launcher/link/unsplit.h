#pragma once

#include <stdexcept>

namespace cuweld::launcher {

// The text completes "one link was made because of ...", and is counted in the cache's statistics.
class Unsplit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cuweld::launcher
