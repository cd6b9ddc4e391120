// The advice and the fix of the rules whose remedy is separable compilation.
#pragma once

#include <vector>

#include "diagnose/diagnosis.h"

namespace cuweld::diagnose {

// Points a diagnosis at the first target, relates any lines that failed to make the targets
// separable, and adds the help text and the fix.
void suggest_separable(Diagnosis& diagnosis, const Project& project, const Targets& targets);

// The parts of a fix that makes a target's code relocatable, and ensures that it is device-linked.
std::vector<Edits> make_separable(const Project& project, const Target& target);

// The targets of the compiles that are not relocatable, without repeats.
Targets whole_program_targets(const Compiles& compiles);

}  // namespace cuweld::diagnose
