// What nvcc and its tools read beside their command lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::nvcc {

// The words of an option file or a variable. nvcc's rules for escapes are its own, so for any it
// throws UnsupportedCommand.
std::vector<std::string> words_of_flags(std::string_view text);

// The words of an option file that lies `depth` files deep. Throws UnsupportedCommand if it cannot
// be read.
std::vector<std::string> words_of_option_file(const std::string& file, int depth);

// The arguments, between those of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
std::vector<std::string> with_flags_of_environment(const std::vector<std::string>& arguments);

bool is_read_by_toolkit(std::string_view variable);

}  // namespace cuweld::nvcc
