#include "launcher/compile/errand.h"

#include <filesystem>

#include "os/environment.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

bool looks_at_sources(const Recipe& recipe, const Step& step) {
  return step.stage == Stage::cicc ? os::has(step.words, "-show-src") : recipe.device_records_times;
}

// cicc uses PWD in some places and the real path in others, and a worker can pretend to only one.
bool has_two_working_directories() {
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::current_path();
  const std::string spelt = os::environment("PWD").value_or("");
  return spelt != real.native() && std::filesystem::equivalent(spelt, real, ignored);
}

}  // namespace

std::optional<plan::RemoteStep> as_errand(const Recipe& recipe, const Step& step,
                                          const os::Command& command) {
  if (step.stage != Stage::cicc && step.stage != Stage::ptxas) return std::nullopt;
  if (looks_at_sources(recipe, step)) return std::nullopt;
  plan::RemoteStep errand{
      .command = command,
      .toolkit = std::filesystem::canonical(recipe.environment.at("_HERE_")).parent_path(),
      .inputs = {step.input},
      .outputs = step.outputs};
  if (step.stage == Stage::ptxas) return errand;

  const Step asked{.words = command.arguments};
  (os::has(asked.words, "--gen_module_id_file") ? errand.outputs : errand.inputs)
      .push_back(asked.value_of("--module_id_file_name"));
  if (const auto library = recipe.environment.find("NVVMIR_LIBRARY_DIR");
      library != recipe.environment.end()) {
    const std::string libdevice = library->second + "/libdevice.10.bc";
    if (std::filesystem::exists(libdevice)) errand.toolkit_files.push_back(libdevice);
  }
  if (recipe.device_records_places) {
    if (has_two_working_directories()) return std::nullopt;
    errand.recorded_directory = std::filesystem::current_path();
  }
  return errand;
}

}  // namespace cuweld::launcher
