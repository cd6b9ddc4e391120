// What `cuweld inspect` prints.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/report.h"

namespace cuweld::inspect {

// On a terminal, the overview is fitted to the width and has bars.
void write_text(std::FILE* stream, const Report& report);

// Writes one document for all the files. docs/inspect.md lists its fields.
void write_json(std::FILE* stream, std::span<const Report> reports);

// These describe how a device link of the files would be split. docs/islands.md lists the fields.
// They throw os::Error if a file cannot be read, or if none has relocatable device code.
std::string islands_as_text(const std::vector<std::string>& files);
std::string islands_as_json(const std::vector<std::string>& files);

// Replaces control characters, so that text from a file cannot send commands to a terminal.
std::string printable(std::string_view text);

// Cuts the text to at most `columns` bytes, of which the last three are then dots.
std::string shortened(std::string text, std::size_t columns);

}  // namespace cuweld::inspect
