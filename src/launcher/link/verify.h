#pragma once

#include <optional>
#include <string>

#include "launcher/link/one_link.h"

namespace cuweld::launcher {

// The first that is found of: a failure, the messages, the objects to register, and for some
// architecture a kernel or a variable of the host's that the islands lack.
std::optional<std::string> difference_between(const LinkOutput& one_link, const LinkOutput& islands,
                                              const symbols::Inputs& inputs);

}  // namespace cuweld::launcher
