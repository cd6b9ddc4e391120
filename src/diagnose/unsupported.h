#pragma once

#include <vector>

#include "diagnose/context.h"
#include "diagnose/diagnosis.h"

namespace cuweld::diagnose {

enum class Age { too_old, too_new };

// Diagnoses the architectures that the toolkit does not compile for. The fix drops them, for such
// toolkits alone, or where none would be left puts the nearest that it knows in their place. There
// is no fix that would leave the user's GPU behind.
std::vector<Diagnosis> unsupported_architectures(const Context& context, Age age);

}  // namespace cuweld::diagnose
