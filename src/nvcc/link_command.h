#pragma once

#include "nvcc/invocation.h"

namespace cuweld::nvcc {

inline bool asks_for_link(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "nvcc");
  return reaches_device_link(parse_invocation(arguments));
}

}  // namespace cuweld::nvcc
