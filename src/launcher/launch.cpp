#include "launcher/launch.h"

#include <fmt/core.h>

#include <cstdio>

#include "launcher/compile/compile.h"
#include "launcher/compile/host_wrapper.h"
#include "launcher/link/link.h"
#include "launcher/log/statistics.h"
#include "launcher/nvcc_wrapper.h"
#include "nvcc/invocation.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

Splitting splitting_from_environment() {
  if (!os::is_switched_on("CUWELD_ISLANDS", /*if_unset=*/true)) return Splitting::none;
  return os::environment("CUWELD_ISLANDS") == "all" ? Splitting::every_island : Splitting::by_cost;
}

std::unique_ptr<cache::Store> open_store() {
  if (os::is_switched_on("CUWELD_DISABLE")) return nullptr;
  try {
    return std::make_unique<cache::Store>(cache::settings_from_environment());
  } catch (const os::Error& error) {
    fmt::print(stderr, "cuweld: warning: {}; {}\n", error.what(), error.next_step());
    return nullptr;
  }
}

// For a command that was not understood. A word is taken for a source only if it is a file, as it
// may be the value of an unknown option.
void guess_files(const Words& command, Record& record) {
  const nvcc::CommandLine line({command.begin() + 1, command.end()});
  const std::string output = line.last("output-file").value_or("");
  for (const nvcc::Option& option : line.options()) {
    const std::string extension = std::filesystem::path(option.word).extension();
    if (option.is_input() && os::starts_with_one_of(extension, {".c", ".C"}) &&
        os::file_status(option.word)) {
      const bool has_default = output.empty() && line.goal() == nvcc::Goal::object;
      return record.set_files(option.word,
                              has_default ? nvcc::default_object(option.word) : output);
    }
  }
  if (nvcc::reaches_device_link(line)) record.kind = Record::Kind::link;
  record.set_files(output, output);
}

void record_pass_through(const Words& command, std::string reason, StepRunner& runner) {
  Record& record = runner.record();
  if (record.file.empty() && record.kind != Record::Kind::wrapped_host_compile)
    guess_files(command, record);
  runner.pass_through(std::move(reason));
}

// Returns the status of `work`. If that throws, this records why and runs the command unchanged.
int work_or_pass_through(const Words& command, const cache::Store* store, Record::Kind kind,
                         const std::function<int(StepRunner&)>& work) {
  {
    StepRunner runner(store, kind);
    std::string reason;
    try {
      return work(runner);
    } catch (const nvcc::UnsupportedCommand& unsupported) {
      reason = unsupported.what();
    } catch (const std::exception& error) {
      reason = fmt::format("an internal error ({})", error.what());
    }
    if (os::interrupted()) throw os::Interrupted();
    record_pass_through(command, reason, runner);
  }
  if (os::interrupted()) throw os::Interrupted();  // exec() would forget it.
  os::exec(command);
}

int launch_host_compiler(const Words& command, const std::string& outer_scratch) {
  if (!os::has(command, "-c")) os::exec(command);
  os::export_variables({{"TMPDIR", outer_scratch}});
  return work_or_pass_through(
      command, open_store().get(), Record::Kind::wrapped_host_compile,
      [&](StepRunner& runner) { return compile_behind_wrapper(command, outer_scratch, runner); });
}

[[noreturn]] void launch_nvcc_wrapper(const Words& command, const cache::Store* store) {
  const os::Variables variables = store ? os::intercepting("nvcc", command[0]) : os::Variables();
  if (!variables.empty()) {
    store->commit({}, count_nvcc_wrapper);
  } else if (store) {
    StepRunner runner(store);
    record_pass_through(command, "a wrapper, and no intercept.so to preload", runner);
  }
  run_nvcc_wrapper(command, variables);
}

int launch_nvcc(Words command) {
  const std::unique_ptr<cache::Store> store = open_store();
  const Nvcc nvcc = find_nvcc(command[0], store.get());
  command[0] = nvcc.path;
  if (nvcc.is_wrapper) launch_nvcc_wrapper(command, store.get());
  return work_or_pass_through(command, store.get(), Record::Kind::compile, [&](StepRunner& runner) {
    if (!store)
      throw nvcc::UnsupportedCommand(os::is_switched_on("CUWELD_DISABLE")
                                         ? "CUWELD_DISABLE"
                                         : "a cache setting that is not valid");
    const bool verifies = os::is_switched_on("CUWELD_VERIFY");
    const nvcc::CommandLine line = nvcc::parse_invocation(command);
    if (nvcc::reaches_device_link(line))
      return link(command, line, runner, {splitting_from_environment(), verifies});
    return compile(CompileJob(command, line), runner, verifies);
  });
}

}  // namespace

bool is_nvcc(std::string_view program) { return program.substr(program.rfind('/') + 1) == "nvcc"; }

int launch(const std::vector<std::string>& command) {
  const bool is_intercepted = os::end_interception(command.at(0));
  if (const auto scratch = is_intercepted ? scratch_of_host_wrapper() : std::nullopt)
    return launch_host_compiler(command, *scratch);
  if (!is_intercepted && !is_nvcc(command[0])) os::exec(command);
  return launch_nvcc(command[0] == "nvcc" ? without_repeated_options(command) : command);
}

}  // namespace cuweld::launcher
