#pragma once

#include <stdexcept>

namespace cuweld::launcher {

// The link is not to be split into islands. The text completes "linked as one, because of ...".
class CannotSplit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cuweld::launcher
