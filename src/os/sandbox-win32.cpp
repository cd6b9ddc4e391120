#include "os/sandbox.h"

namespace cuweld::os {

Sandbox::Sandbox(const std::filesystem::path& /*project*/) : confinement_(Confinement::none) {}

std::set<std::filesystem::path> Sandbox::take_refused() const { return {}; }

void outside_sandbox(const std::function<void()>& function) { function(); }

}  // namespace cuweld::os
