#include <fmt/format.h>

#include "doctor/output.h"

namespace cuweld::doctor {
namespace {

std::string row(std::string_view label, std::string_view text) {
  return fmt::format("{:<11}{}\n", label, text);
}

std::string describe_machine(const Machine& machine) {
  std::string text = row("CMake", machine.cmake ? fmt::format("{}, {}", machine.cmake->version,
                                                              machine.cmake->path.string())
                                                : "none");
  for (const HostCompiler& compiler : machine.host_compilers) {
    text += row(&compiler == machine.host_compilers.data() ? "Compilers" : "",
                fmt::format("{}, {}{}", compiler.name(), compiler.path.string(),
                            compiler.origin == "PATH" ? "" : ", from " + compiler.origin));
  }
  if (machine.host_compilers.empty()) text += row("Compilers", "none");
  if (!machine.driver) return text + row("Driver", "none");

  text += row("Driver", machine.driver->cuda.major > 0 ? "for CUDA " + machine.driver->cuda.text()
                                                       : "of no known version");
  for (std::size_t index = 0; index < machine.driver->gpus.size(); ++index) {
    const arch::Gpu& gpu = machine.driver->gpus[index];
    const std::string_view generation = gpu.architecture.generation();
    text += row(fmt::format("GPU {}", index),
                fmt::format("{}, {}{}", gpu.name, gpu.architecture.real_name(),
                            generation.empty() ? "" : fmt::format(" ({})", generation)));
  }
  return text;
}

std::string describe_service(std::string_view label,
                             const std::optional<sharing::Checkup>& checkup) {
  if (!checkup) return "";
  return row(label, (checkup->address.empty() ? "" : checkup->address + ", ") +
                        (checkup->fault ? "FAILED" : checkup->finding));
}

std::string describe_hosts(const Machine& machine, const Installation& installation) {
  const nvcc::Toolkit& toolkit = installation.toolkit.value();
  std::vector<std::string> accepted;
  for (std::size_t index = 0; index < machine.host_compilers.size(); ++index) {
    const HostCompiler& compiler = machine.host_compilers[index];
    if (!accepts(toolkit, compiler)) continue;
    accepted.push_back(compiler.name() + (installation.host_compiler == index ? " (used)" : ""));
  }
  const auto limit = [](std::optional<int> major) {
    return major ? fmt::format(" up to {}", *major) : "";
  };
  if (accepted.empty()) accepted.emplace_back("none here");
  return fmt::format("GCC{} and Clang{}: {}", limit(toolkit.max_gcc), limit(toolkit.max_clang),
                     fmt::join(accepted, ", "));
}

std::string describe_results(const Installation& installation) {
  constexpr std::string_view step_names[] = {"compile", "device link", "LTO", "run"};
  constexpr std::string_view status_names[] = {"skipped", "ok", "FAILED"};
  std::vector<std::string> parts;
  for (const Step step : steps) {
    parts.push_back(fmt::format("{} {}", step_names[static_cast<int>(step)],
                                status_names[static_cast<int>(installation.result(step).status)]));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_installation(const Machine& machine, std::size_t index) {
  const Installation& installation = machine.installations[index];
  const std::optional<nvcc::Toolkit>& toolkit = installation.toolkit;
  const char* const role = index == 0 ? (machine.plain_cmake_pick == 0 || !toolkit
                                             ? "  <- CMake will pick this one"
                                             : "  <- the cuweld package will pick this one")
                           : machine.plain_cmake_pick == index
                               ? "  <- plain CMake will pick this one"
                               : "";
  std::string text =
      fmt::format("\n{}{}\n", toolkit ? "CUDA " + toolkit->full_version : "No working nvcc", role);
  text += row("  nvcc", fmt::format("{}, from {}", installation.candidate.nvcc.string(),
                                    installation.candidate.origin));
  if (!toolkit) return text;
  if (!toolkit->architectures.empty()) {
    text += row("  targets", fmt::format("sm_{} to sm_{}", toolkit->architectures.front().number,
                                         toolkit->architectures.back().number));
  }
  return text + row("  accepts", describe_hosts(machine, installation)) +
         row("  proofs", describe_results(installation));
}

}  // namespace

std::string to_text(const Machine& machine, const std::vector<Fault>& faults) {
  std::string text = describe_machine(machine) + describe_service("Cache", machine.shared_cache) +
                     describe_service("Cluster", machine.cluster);
  for (std::size_t index = 0; index < machine.installations.size(); ++index) {
    text += describe_installation(machine, index);
  }
  for (const Fault& fault : faults) {
    text += fmt::format("\n{}[{}]: {}\n  help: {}\n", report::name(fault.severity), fault.name,
                        fault.message, fault.help);
  }
  return faults.empty() ? text + "\nNo faults found.\n" : text;
}

}  // namespace cuweld::doctor
