// Counts, sizes and durations, written for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cuweld::os {

enum class SizeUnits { decimal, binary };

std::string format_number(std::uint64_t number);                        // "5,737"
std::string format_count(std::uint64_t number, std::string_view noun);  // "1 image", "2 images"
std::string format_duration(std::uint64_t milliseconds);                // "4.2 s", "3 min 7 s"

// "912 B", "54.2 MB", or in binary units "51.7 MiB".
std::string format_size(std::uint64_t bytes, SizeUnits units = SizeUnits::decimal);

}  // namespace cuweld::os
