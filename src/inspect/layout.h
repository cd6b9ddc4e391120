#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// How numbers and names look in text.
namespace cuweld::inspect {

// A bar that fills `columns` for the whole, padded with spaces.
std::string bar(std::uint64_t part, std::uint64_t whole, int columns);

// Text from a file, with no control characters for a terminal to obey.
std::string printable(std::string_view text);

// At most that many characters, the last three being dots if any were cut.
std::string shortened(std::string text, std::size_t columns);

// Broken between words into lines of at most that many characters.
std::vector<std::string> wrapped(std::string_view text, std::size_t columns);

}  // namespace cuweld::inspect
