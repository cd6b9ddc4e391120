#pragma once

#include "launcher/link/cannot_split.h"
#include "launcher/link/link.h"
#include "launcher/link/one_link.h"

namespace cuweld::launcher {

// Compiles each batch of islands, side by side or from the cache, and joins them into one cubin for
// each architecture. It never reports an error or a warning. It throws CannotSplit instead, so that
// one link reports it in nvcc's own words.
LinkOutput link_by_islands(const LinkInputs& inputs, const LinkContext& context,
                           Splitting splitting);

}  // namespace cuweld::launcher
