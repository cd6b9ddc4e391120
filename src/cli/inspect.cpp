#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "cli/command.h"
#include "inspect/output.h"
#include "inspect/report.h"
#include "nvcc/driver.h"
#include "os/error.h"

namespace cuweld::cli {
namespace {

struct InspectOptions {
  std::vector<std::string> files;
  inspect::Options report;
  std::optional<std::string> gpu;
  std::string format = "text";
  bool islands = false;
};

ExitStatus run_inspect(InspectOptions options) {
  if (options.islands) {
    const auto describe =
        options.format == "json" ? inspect::islands_as_json : inspect::islands_as_text;
    std::fputs(describe(options.files).c_str(), stdout);
    return ExitStatus::success;
  }
  if (options.gpu) options.report.gpus = nvcc::resolve_gpus(*options.gpu);
  const bool only_verdicts = options.gpu && !options.report.has_lists();

  ExitStatus status = ExitStatus::success;
  std::vector<inspect::Report> reports;
  for (const std::string& file : options.files) {
    try {
      inspect::Report report = inspect::make_report(binary::Binary(file), options.report);
      if (report.fails_on_a_gpu()) status = std::max(status, ExitStatus::project_fault);
      if (options.format == "json") {
        reports.push_back(std::move(report));
        continue;
      }
      if (&file != options.files.data() && !only_verdicts) std::fputc('\n', stdout);
      inspect::write_text(stdout, report);
    } catch (const os::Error& error) {
      status = refuse(inspect::printable(error.what()), error.next_step());
    }
  }
  if (!reports.empty()) inspect::write_json(stdout, reports);
  return status;
}

}  // namespace

Action declare_inspect(CLI::App& command) {
  const auto options = std::make_shared<InspectOptions>();
  command.add_option("FILE", options->files, "An object, library, program, fatbin, cubin or PTX")
      ->required()
      ->type_name("");
  command.add_flag("--images", options->report.images, "List each image of device code");
  command.add_flag("--kernels", options->report.kernels, "List each kernel with its resources");
  command.add_flag("--symbols", options->report.symbols,
                   "List device symbols, defined and missing, and host exports");
  command
      .add_option(
          "--gpu", options->gpu,
          "Say whether it runs on a GPU such as sm_90, or with `native` on this machine's GPUs")
      ->type_name("SM");
  command
      .add_flag("--islands", options->islands,
                "Show which of the objects must be device-linked together, and why")
      ->excludes("--images", "--kernels", "--symbols", "--gpu");
  command.add_option("--format", options->format, "The output format")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  return [options] { return run_inspect(*options); };
}

}  // namespace cuweld::cli
