#pragma once

#include <optional>
#include <string_view>

#include "buildlog/log.h"

namespace cuweld::buildlog {

// Parses a line in the message format of any known tool into its tool, severity, place and text.
std::optional<Message> read_line(std::string_view line);

// Sets a message's place from "file:12:3" or "file(12,3)". Any other text is taken as a file name.
void set_place(Message& message, std::string_view place);

}  // namespace cuweld::buildlog
