// The cache keys and entries of a compile's steps.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "launcher/compile/inputs.h"

namespace cuweld::launcher {

// What one step made, or all the steps after preprocessing.
struct CachedSteps {
  std::vector<std::string> outputs;
  std::vector<StepResult> results;
  ModuleId module_id;
  BaseDirs base_dirs;  // Those that the line markers of its outputs name.

  // The toolkit's headers that the host compile read. They are not known when its key is made.
  Manifest late_headers;

  static auto fields(auto& self) {
    return std::tie(self.outputs, self.results, self.module_id, self.base_dirs, self.late_headers);
  }
};

// Which of the compiles that have an entry's key may use it.
enum class Scope {
  any,
  same_source,  // It has a module id that cannot be renamed.
  same_text,    // It has diagnostics, whose lines, paths and language its key leaves out.
};

class CompileCache {
 public:
  CompileCache(const CompileContext& context, const CompileInputs& inputs);

  // A step's key is its tools, its command line, and `parts`, which stand for its inputs.
  template <typename... Parts>
  cache::Key key_of(const PlannedStep& step, const Parts&... parts) const {
    return cache::key_of("step", inputs_.tools(step), portable_command(step), parts...);
  }

  // The first in any scope, or the first that `fits` accepts.
  std::optional<CachedSteps> find(const cache::Key& key,
                                  const std::function<bool(const CachedSteps&)>& fits = {}) const;
  void store(const cache::Key& key, const CachedSteps& entry, Scope scope) const;

  // A step's command, without the paths of this checkout and of this run.
  Words portable_command(const PlannedStep& step) const;

 private:
  const CompileJob& job_;
  StepRunner& runner_;
  const CompileInputs& inputs_;
  std::array<cache::Key, 3> scopes_;
};

}  // namespace cuweld::launcher
