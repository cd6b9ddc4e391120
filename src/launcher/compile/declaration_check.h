// Finding out whether the declarations that a file does not use still compile in silence. See
// declarations/key.h.
#pragma once

#include <vector>

#include "launcher/compile/compile_cache.h"

namespace cuweld::launcher {

// Steps that read passes of the preprocessor: either one cicc, or cudafe++ and every cicc.
using FrontEnds = std::vector<const PlannedStep*>;

std::vector<Outline> outlines_of(const FrontEnds& steps, const CompileInputs& inputs);

// `earlier` is from a silent run of those steps with the same declaration keys. Unless the cache
// has the answer, this runs them on a prefix of their inputs, which overwrites their outputs.
bool unused_declarations_are_silent(CompileContext& context, const CompileInputs& inputs,
                                    const CompileCache& cache, const FrontEnds& steps,
                                    const std::vector<Outline>& earlier);

}  // namespace cuweld::launcher
