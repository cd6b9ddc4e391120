#pragma once

#include <string>
#include <vector>

#include "doctor/faults.h"
#include "doctor/machine.h"

namespace cuweld::doctor {

std::string to_text(const Machine& machine, const std::vector<Fault>& faults);

// docs/doctor.md lists its fields.
std::string to_json(const Machine& machine, const std::vector<Fault>& faults);

}  // namespace cuweld::doctor
