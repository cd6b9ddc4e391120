#pragma once

#include <string_view>

namespace cuweld::binary {

// Runs every reader on the bytes. The only exception that it may throw is os::Error.
void read_everything(std::string_view bytes);

}  // namespace cuweld::binary
