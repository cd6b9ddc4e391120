// The LTO of one batch of islands, for one architecture.
//
// nvlink gets bare fatbins under names made from their keys, and a list of what to keep, so the
// result depends on their device code alone. It takes their LTO code for the whole program, and
// drops what a lender has beyond the borrowed functions.
//
// ptxas runs in its extensible whole-program mode. That optimises each kernel together with all
// that it calls, as in one link, and yet leaves a cubin that nvlink can join to others. `nvlink -r`
// would leave calls by the ABI, which take up to twice the registers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launcher/link/crew.h"
#include "launcher/link/material.h"
#include "symbols/batches.h"

namespace cuweld::launcher {

struct BatchResult {
  Report report;
  std::string cubin;
  std::vector<std::string> ids;  // Of the objects that it was made from.
  cache::Key sources;

  static auto fields(auto& self) {
    return std::tie(self.report, self.cubin, self.ids, self.sources);
  }
};

// Throws Unsplit as soon as it knows that nvlink fails or has anything to say.
class BatchLink {
 public:
  // Looks in the cache.
  BatchLink(const symbols::Batch& batch, const nvcc::NvlinkCommand& command,
            const symbols::Table& table, const Material& material, Crew& crew);

  bool is_done() const { return result_.has_value(); }
  bool is_reused() const { return is_reused_; }
  std::uint64_t cost() const { return batch_.cost; }
  const BatchResult& result() const { return result_.value(); }

  // The files that must be in the scratch folder for run().
  struct Input {
    std::string name;
    std::string_view bytes;
  };
  std::vector<Input> inputs() const;

  void run(const Crew::Wanted& is_wanted);

 private:
  const symbols::Batch& batch_;
  const nvcc::NvlinkCommand& command_;
  const Material& material_;
  Crew& crew_;
  std::vector<symbols::Index> objects_;
  std::vector<std::string> ids_;
  std::string kept_;
  cache::Key key_;
  std::optional<BatchResult> result_;
  bool is_reused_ = false;
};

}  // namespace cuweld::launcher
