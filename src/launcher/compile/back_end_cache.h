// Running cicc, but taking its PTX from the cache if its front end emits what it has before.
#pragma once

#include <optional>
#include <string>

#include "launcher/compile/compile_cache.h"

namespace cuweld::launcher {

class BackEndCache {
 public:
  // `words` is the step's command, which may name a module id file of its own.
  BackEndCache(CompileContext& context, const CompileInputs& inputs, const CompileCache& cache,
               const PlannedStep& step, Words words);

  // Has the contract of CompileContext::try_run().
  std::optional<StepResult> run(const os::StopCondition& cancel);

 private:
  bool restore();
  void store() const;
  cache::Key key_of_front_end_files() const;
  cache::Key key_of_columns(std::string_view ptx) const;

  CompileContext& context_;
  const CompileInputs& inputs_;
  const CompileCache& cache_;
  const PlannedStep& step_;
  Words words_;

  // These are known once the front end has ended.
  std::string module_id_;
  std::optional<cache::Key> key_;
  cache::Key files_;
  std::int64_t front_end_ended_ = 0;
  std::int64_t cost_saved_ = 0;
};

// A cached cicc's PTX, as cicc would write it for this compile.
std::string relocated_ptx(const CachedSteps& entry, const BaseDirs& base_dirs,
                          const std::string& module_id);

}  // namespace cuweld::launcher
