#include "launcher/compile/remote_step.h"

#include <filesystem>

#include "os/environment.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

bool reads_source_files(const CompilePlan& plan, const PlannedStep& step) {
  return step.stage == Stage::cicc ? os::has(step.words, "-show-src") : plan.device_records_mtimes;
}

// cicc uses PWD in some places and the real path in others, and a worker can imitate only one path.
bool has_two_working_directories() {
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::current_path();
  const std::string pwd = os::environment("PWD").value_or("");
  return pwd != real.native() && std::filesystem::equivalent(pwd, real, ignored);
}

}  // namespace

std::optional<plan::RemoteStep> as_remote_step(const CompilePlan& plan, const PlannedStep& step,
                                               const Words& words) {
  if (step.stage != Stage::cicc && step.stage != Stage::ptxas) return std::nullopt;
  if (reads_source_files(plan, step)) return std::nullopt;
  plan::RemoteStep remote{
      .toolkit = std::filesystem::canonical(plan.environment.at("_HERE_")).parent_path(),
      .inputs = {step.input},
      .outputs = step.outputs};
  if (step.stage == Stage::ptxas) return remote;

  (os::has(words, "--gen_module_id_file") ? remote.outputs : remote.inputs)
      .push_back(nvcc::value_in(words, "--module_id_file_name"));
  if (const auto library = plan.environment.find("NVVMIR_LIBRARY_DIR");
      library != plan.environment.end()) {
    const std::string libdevice = library->second + "/libdevice.10.bc";
    if (std::filesystem::exists(libdevice)) remote.toolkit_files.push_back(libdevice);
  }
  if (plan.device_records_locations) {
    if (has_two_working_directories()) return std::nullopt;
    remote.recorded_directory = std::filesystem::current_path();
  }
  return remote;
}

}  // namespace cuweld::launcher
