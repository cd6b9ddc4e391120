#pragma once

#include "launcher/link/link.h"
#include "launcher/link/one_link.h"
#include "launcher/link/unsplit.h"

namespace cuweld::launcher {

// Compiles each batch of islands, side by side or from the cache, and joins them into one cubin for
// each architecture. It never fails or warns: where anything does it throws Unsplit, and one link
// then says it in nvcc's words.
LinkOutput link_by_islands(const Material& material, Crew& crew, Splitting splitting);

}  // namespace cuweld::launcher
