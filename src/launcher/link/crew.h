// Runs the tools of one link, and knows them for the cache.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "launcher/ledger.h"
#include "launcher/link/plan.h"

namespace cuweld::launcher {

// How some steps ended, and what they said.
struct Report {
  int status = 0;
  std::string out;
  std::string err;
  std::int64_t cost = 0;  // In microseconds, one after another.

  // Like nvcc, it hears nothing after a failure. Returns whether all is still well.
  bool add(const Report& next);

  static auto fields(auto& self) { return std::tie(self.out, self.err, self.cost); }
};

// Any method may be called from any thread. They throw UnsupportedCommand if a tool is missing or
// is killed.
class Crew {
 public:
  using Words = LinkPlan::Words;
  using Wanted = plan::Executor::Wanted;

  Crew(const LinkPlan& plan, const os::ProcessGroup& group, Ledger& ledger);

  const LinkPlan& plan() const { return plan_; }
  Ledger& ledger() const { return ledger_; }
  std::string temporary(std::string_view name) const { return group_.folder() / name; }

  // Where nvlink is to seek lib64/libnvvm.so. Repackaged toolkits keep that elsewhere than nvcc
  // says.
  const std::string& nvvm_folder() const { return nvvm_folder_; }

  // Stands for nvlink, libnvvm and the variables that they read.
  const cache::Key& linker() const { return linker_; }
  cache::Key identity_of_tool(const std::string& name) const;

  // The start of a command for LTO. That is fatal without libcudadevrt, even if no code needs it.
  Words lto_command(Words options, const std::filesystem::path& runtime_archive) const;

  // In the working directory. Empty if it was no longer wanted.
  std::optional<Report> run(const std::string& stage, const std::string& detail, Words words,
                            const Wanted& is_wanted = {});

  // nvlink in the scratch folder, on any machine. The files are named from there, but for
  // `archive`.
  std::optional<Report> run_nvlink(const std::string& detail, Words words, const Words& inputs,
                                   const std::string& archive, const Words& outputs,
                                   const Wanted& is_wanted);

  // For a link that reads more than its inputs.
  void keep_nvlink_here() { may_travel_ = false; }

  bool has_run_nvlink() const { return has_run_nvlink_; }

 private:
  std::string find_tool(const std::string& name) const;
  os::Command command_of(Words words) const;
  std::optional<Report> report_of(std::optional<os::Captured> captured, plan::Span span);

  const LinkPlan& plan_;
  const os::ProcessGroup& group_;
  Ledger& ledger_;
  std::filesystem::path toolkit_;
  std::string nvvm_folder_;
  cache::Key linker_;
  bool may_travel_ = true;
  std::atomic<bool> has_run_nvlink_ = false;
};

}  // namespace cuweld::launcher
