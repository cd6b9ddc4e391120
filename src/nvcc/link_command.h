#pragma once

#include <string>
#include <vector>

namespace cuweld::nvcc {

// Whether nvcc would go as far as a device link: with -dlink, or to make a program or a shared
// library. Throws UnsupportedCommand if it would, with an option whose effect `nvcc --dryrun` does
// not show.
bool asks_for_link(const std::vector<std::string>& arguments);

}  // namespace cuweld::nvcc
