#include <nlohmann/json.hpp>

#include "doctor/output.h"

namespace cuweld::doctor {
namespace {

using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe(const nvcc::Driver& driver) {
  Json gpus = Json::array();
  for (const arch::Gpu& gpu : driver.gpus) {
    gpus.push_back({{"name", gpu.name}, {"architecture", gpu.architecture.real_name()}});
  }
  return {{"cuda", driver.cuda.text()},
          {"error", driver.error != 0 ? Json(driver.error_name) : Json()},
          {"gpus", gpus}};
}

Json describe(const HostCompiler& compiler) {
  constexpr const char* families[] = {"gcc", "clang", "other"};
  return {{"path", compiler.path.string()},
          {"origin", compiler.origin},
          {"family", families[static_cast<int>(compiler.family)]},
          {"version", or_null(compiler.version)}};
}

Json describe(const std::optional<sharing::Checkup>& checkup) {
  if (!checkup) return {};
  return {{"address", or_null(checkup->address)}, {"works", !checkup->fault}};
}

Json results_as_json(const Installation& installation) {
  constexpr const char* step_names[] = {"compile", "device_link", "lto", "run"};
  constexpr const char* status_names[] = {"skipped", "passed", "failed"};
  Json results;
  for (const Step step : steps) {
    results[step_names[static_cast<int>(step)]] =
        status_names[static_cast<int>(installation.result(step).status)];
  }
  return results;
}

Json installation_as_json(const Machine& machine, std::size_t index) {
  const Installation& installation = machine.installations[index];
  const nvcc::Toolkit toolkit = installation.toolkit.value_or(nvcc::Toolkit());
  Json architectures = Json::array();
  for (const arch::Architecture target : toolkit.architectures) {
    architectures.push_back(target.real_name());
  }
  Json accepted = Json::array();
  for (const HostCompiler& compiler : machine.host_compilers) {
    if (installation.toolkit && accepts(toolkit, compiler))
      accepted.push_back(compiler.path.string());
  }
  const std::optional<std::size_t> host = installation.host_compiler;
  return {{"nvcc", installation.candidate.nvcc.string()},
          {"origin", installation.candidate.origin},
          {"picked", index == 0},
          {"picked_by_plain_cmake", machine.plain_cmake_pick == index},
          {"version", or_null(toolkit.full_version)},
          {"root", or_null(toolkit.root.string())},
          {"architectures", architectures},
          {"max_gcc", or_null(toolkit.max_gcc)},
          {"max_clang", or_null(toolkit.max_clang)},
          {"accepted_host_compilers", accepted},
          {"host_compiler", host ? Json(machine.host_compilers[*host].path.string()) : Json()},
          {"proofs", results_as_json(installation)}};
}

Json describe(const Fault& fault) {
  return {{"name", fault.name},
          {"severity", report::name(fault.severity)},
          {"message", fault.message},
          {"help", fault.help},
          {"toolkit", or_null(fault.installation)}};
}

}  // namespace

std::string to_json(const Machine& machine, const std::vector<Fault>& faults) {
  Json document = {{"cmake", nullptr},
                   {"driver", machine.driver ? describe(*machine.driver) : Json()},
                   {"host_compilers", Json::array()},
                   {"toolkits", Json::array()},
                   {"shared_cache", describe(machine.shared_cache)},
                   {"cluster", describe(machine.cluster)},
                   {"faults", Json::array()}};
  if (machine.cmake) {
    document["cmake"] = {{"path", machine.cmake->path.string()},
                         {"version", or_null(machine.cmake->version)}};
  }
  for (const HostCompiler& compiler : machine.host_compilers) {
    document["host_compilers"].push_back(describe(compiler));
  }
  for (std::size_t index = 0; index < machine.installations.size(); ++index) {
    document["toolkits"].push_back(installation_as_json(machine, index));
  }
  for (const Fault& fault : faults) document["faults"].push_back(describe(fault));
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cuweld::doctor
