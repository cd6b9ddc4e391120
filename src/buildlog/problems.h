#pragma once

#include <optional>
#include <string_view>

#include "buildlog/log.h"

namespace cuweld::buildlog {

// Fills in the problem, subject and detail that a message's text states.
void classify(Message& message);

// Whether a message only says that earlier errors were fatal, as "ld returned 1 exit status" does.
bool is_summary(const Message& message);

// Recognises an error of the CUDA runtime by its name or description, anywhere in a line.
std::optional<Message> read_runtime_error(std::string_view line);

}  // namespace cuweld::buildlog
