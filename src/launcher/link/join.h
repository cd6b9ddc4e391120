// Joining the parts of a split link into one cubin.
//
// The driver must get one module, as it does from nvcc. It loads a module when that is first used,
// and may wait for running kernels to do so, which would hang a kernel that waits for the host.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "launcher/link/context.h"

namespace cuweld::launcher {

// `parts` are the batches' cubins for the plan's link of that index. Throws CannotSplit unless
// nvlink joins them with no message, and moves nothing that their code depends on.
std::string join_parts(std::vector<std::string_view> parts, std::size_t link,
                       const LinkContext& context);

}  // namespace cuweld::launcher
