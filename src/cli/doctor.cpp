#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "doctor/output.h"

namespace cuweld::cli {

Action declare_doctor(CLI::App& command) {
  const auto format = std::make_shared<std::string>("text");
  command.add_option("--format", *format, "How to print")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  return [format] {
    const doctor::Machine machine = doctor::examine_machine();
    const std::vector<doctor::Fault> faults = doctor::find_faults(machine);
    fmt::print("{}", (*format == "json" ? doctor::to_json : doctor::to_text)(machine, faults));
    return doctor::has_error(faults) ? ExitStatus::project_fault : ExitStatus::success;
  };
}

}  // namespace cuweld::cli
