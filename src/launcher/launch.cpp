#include "launcher/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "launcher/compile/compile.h"
#include "launcher/compile/host_wrapper.h"
#include "launcher/link/link.h"
#include "launcher/nvcc_wrapper.h"
#include "nvcc/link_command.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/process.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

Splitting splitting_from_environment() {
  if (!os::is_switched_on("CUWELD_ISLANDS", /*if_unset=*/true)) return Splitting::none;
  return os::environment("CUWELD_ISLANDS") == "all" ? Splitting::every_island : Splitting::by_cost;
}

std::optional<cache::Store> open_store() {
  if (os::is_switched_on("CUWELD_DISABLE")) return std::nullopt;
  try {
    return cache::Store(cache::settings_from_environment());
  } catch (const os::Error& error) {
    fmt::print(stderr, "cuweld: warning: {}; {}\n", error.what(), error.next_step());
    return std::nullopt;
  }
}

// A counter's name is a line of its file.
std::string counter_for(std::string reason) {
  std::ranges::replace_if(reason, [](unsigned char c) { return c < ' '; }, '?');
  return counter::passed + reason.substr(0, 80);
}

// Returns the status of `work`, or if that is unsure, runs the command unchanged.
template <typename Work>
int try_in_place_of(const std::vector<std::string>& command,
                    const std::optional<cache::Store>& store, const Work& work) {
  Ledger ledger(store ? &*store : nullptr);
  std::string reason;
  try {
    return work(ledger);
  } catch (const nvcc::UnsupportedCommand& doubt) {
    reason = doubt.what();
  } catch (const std::exception&) {
    reason = "a file or a program that could not be used";
  }
  if (os::interrupted()) throw os::Interrupted();
  ledger.keep_nothing();
  ledger.close("", counter_for(reason), 0);
  os::exec(command);
}

int launch_host_compiler(const std::vector<std::string>& command, const std::string& scratch) {
  if (!os::has(command, "-c")) os::exec(command);
  os::export_variables({{"TMPDIR", scratch}});
  return try_in_place_of(command, open_store(), [&](Ledger& ledger) {
    return compile_behind_wrapper(command, scratch, ledger);
  });
}

os::Variables intercepting_nvcc(const std::string& wrapper, const cache::Store& store) {
  os::Variables variables = os::intercepting("nvcc", wrapper);
  const std::string counter = variables.empty()
                                  ? counter_for("a wrapper, and no intercept.so to preload")
                                  : counter::ran + std::string("nvcc wrapper");
  store.commit({}, {{counter, 1}});
  return variables;
}

int launch_nvcc(std::vector<std::string> command) {
  const std::optional<cache::Store> store = open_store();
  const Nvcc nvcc = find_nvcc(command[0], store ? &*store : nullptr);
  command[0] = nvcc.path;
  if (nvcc.is_wrapper) {
    run_nvcc_wrapper(command, store ? intercepting_nvcc(nvcc.path, *store) : os::Variables());
  }
  if (!store) os::exec(command);
  return try_in_place_of(command, store, [&](Ledger& ledger) {
    const bool verifies = os::is_switched_on("CUWELD_VERIFY");
    if (nvcc::asks_for_link({command.begin() + 1, command.end()})) {
      return link(command, ledger, {splitting_from_environment(), verifies});
    }
    return compile(command, ledger, verifies);
  });
}

}  // namespace

bool is_nvcc(std::string_view program) { return program.substr(program.rfind('/') + 1) == "nvcc"; }

int launch(const std::vector<std::string>& command) {
  const bool is_intercepted = os::end_interception(command.at(0));
  if (const auto scratch = is_intercepted ? scratch_of_host_wrapper() : std::nullopt) {
    return launch_host_compiler(command, *scratch);
  }
  if (!is_intercepted && !is_nvcc(command[0])) os::exec(command);
  return launch_nvcc(command[0] == "nvcc" ? without_repeated_options(command) : command);
}

}  // namespace cuweld::launcher
