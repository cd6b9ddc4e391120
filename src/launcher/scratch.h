// The files that a launch makes.
#pragma once

#include <string>
#include <string_view>

#include "os/process_group.h"

namespace cuweld::launcher {

// For temporary files. They throw os::Error.
std::string read_temporary(const std::string& file);
void write_temporary(const std::string& file, std::string_view bytes);

// A text with its temporary files named as if the group had no folder of its own, as nvcc's are.
std::string without_folder_of(const os::ProcessGroup& group, std::string text);

// Renaming a new file onto a device, or onto a link that nvcc would write through, is not the same.
// For those it throws UnsupportedCommand.
void require_ordinary_output(const std::string& output);

}  // namespace cuweld::launcher
