// A compile that the direct path could not answer.
//
// nvcc is asked for its plan, and every pass of the preprocessor runs. If their tokens have been
// compiled before, that is the answer. Else each further step runs, or is taken from the cache, as
// soon as its inputs are there and a slot is free.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/compile/direct.h"
#include "launcher/compile/recipe.h"
#include "os/process_group.h"
#include "plan/slots.h"

namespace cuweld::launcher {

// The two things in which one run of nvcc differs from the next. Empty ones are left to the
// launcher.
struct Accidents {
  std::string temporary_stem;
  std::string module_id;
};

struct Compiled {
  Product product;
  bool had_same_tokens = false;
};

// With `direct`, the product is also kept there. Throws UnsupportedCommand.
Compiled run_pipeline(const Job& job, const os::ProcessGroup& group, plan::Slots& slots,
                      Ledger& ledger, DirectPath* direct, const Accidents& accidents = {});

}  // namespace cuweld::launcher
