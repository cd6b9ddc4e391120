#pragma once

#include <optional>
#include <string>

#include "launcher/link/one_link.h"

namespace cuweld::launcher {

// CUWELD_VERIFY for links. Returns the first difference: in the status, the messages, the objects
// to register, or a kernel or a variable that the host uses and the islands lack.
std::optional<std::string> difference_between(const LinkOutput& one_link, const LinkOutput& islands,
                                              const symbols::Inputs& inputs);

}  // namespace cuweld::launcher
