#include "launcher/compile/compile.h"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "launcher/compile/dependency_file.h"
#include "launcher/compile/pipeline.h"
#include "launcher/compile/verify.h"
#include "nvcc/unsupported_command.h"
#include "os/shared_files.h"

namespace cuweld::launcher {
namespace {

struct Answer {
  Product product;
  const char* outcome;
};

Answer answer(const Job& job, Ledger& ledger) {
  DirectPath direct(job, ledger);
  if (std::optional<Product> product = direct.find())
    return {std::move(*product), counter::unchanged};

  const std::unique_ptr<plan::Slots> slots = ledger.executor().slots();
  Compiled compiled = run_pipeline(job, os::ProcessGroup(), *slots, ledger, &direct);
  const char* outcome = ledger.has_reused() ? counter::partly_reused : counter::compiled;
  if (compiled.had_same_tokens) outcome = counter::same_tokens;
  if (compiled.product.status != 0) outcome = counter::failed;
  return {std::move(compiled.product), outcome};
}

// Like nvcc, it writes the dependency file even if the compile fails, and leaves an old object be.
void deliver(const Job& job, const Product& product) {
  const nvcc::CompileCommand& command = job.command;
  const bool is_written =
      (!command.dependency_file ||
       os::try_replace(command.dependency_file->path, dependency_rule(command, product.headers))) &&
      (product.status != 0 || product.is_in_place ||
       os::try_replace(command.object, product.object));
  if (!is_written) throw nvcc::UnsupportedCommand("an output that could not be written");
  std::fwrite(product.said.out.data(), 1, product.said.out.size(), stdout);
  std::fwrite(product.said.err.data(), 1, product.said.err.size(), stderr);
}

int report_difference(const Job& job, const std::string& what) {
  std::error_code ignored;
  std::filesystem::remove(job.command.object, ignored);
  fmt::print(stderr,
             "cuweld: error: for {}, {} is not what nvcc gives\n"
             "  help: this is a fault in cuweld; CUWELD_DISABLE=1 builds without it\n",
             job.command.source, what);
  return 2;
}

}  // namespace

int compile(const std::vector<std::string>& command, Ledger& ledger, bool verifies) {
  const Job job(command);
  const auto [product, outcome] = answer(job, ledger);
  if (verifies) {
    plan::MachineSlots slots;
    if (const auto what = difference_from_nvcc(job, product, slots))
      return report_difference(job, *what);
  }
  if (os::interrupted()) throw os::Interrupted();
  deliver(job, product);
  ledger.close(job.command.source, outcome, product.cost);
  return product.status;
}

}  // namespace cuweld::launcher
