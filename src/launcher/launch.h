#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::launcher {

bool is_nvcc(std::string_view program);

// Does what the command would, and returns its exit status. A compile or a device link that is
// understood is done in nvcc's place. For any other command this calls exec(), and does not return.
int launch(const std::vector<std::string>& command);

}  // namespace cuweld::launcher
