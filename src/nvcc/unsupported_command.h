#pragma once

#include <stdexcept>

namespace cuweld::nvcc {

// The launcher cannot be sure to do what nvcc would, and so passes the command through to nvcc.
// The text completes "passed through to nvcc, because of ...", and goes into the record.
// It names the exact option or variable, but never a value, which may be a secret.
class UnsupportedCommand : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cuweld::nvcc
