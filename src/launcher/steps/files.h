// The files that steps read and write.
#pragma once

#include <string>
#include <string_view>

namespace cuweld::launcher {

// These throw os::Error.
std::string read_temporary(const std::string& file);
void write_temporary(const std::string& file, std::string_view bytes);

// The launcher renames its outputs into place, whereas nvcc would write into a device or through a
// symlink. So for those this throws UnsupportedCommand.
void require_ordinary_output(const std::string& output);

}  // namespace cuweld::launcher
