// The cache, as the steps of one compile use it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "launcher/compile/inputs.h"
#include "launcher/compile/workshop.h"

namespace cuweld::launcher {

// What a step made, or all the steps after preprocessing.
struct Work {
  std::vector<std::string> outputs;
  std::vector<Account> accounts;
  ModuleId module_id;
  Roots roots;  // Those that the line markers of its outputs name.

  // The toolkit's headers that the host compile read. They are not known when its key is made.
  Evidence late_headers;

  static auto fields(auto& self) {
    return std::tie(self.outputs, self.accounts, self.module_id, self.roots, self.late_headers);
  }
};

// Which compiles may reuse a piece of work, among those with its key.
enum class Scope {
  any,
  same_source,  // It has a module id that cannot be renamed.
  same_text,    // It has diagnostics, whose lines, paths and language its key leaves out.
};

class Memo {
 public:
  Memo(const Job& job, const Inputs& inputs, const Workshop& workshop, Ledger& ledger);

  template <typename... Parts>
  cache::Key key_of(const Step& step, const Parts&... parts) const {
    return cache::key_of("step", inputs_.tools(step), portable_command(step), parts...);
  }

  // The first that `fits`, if that is given.
  std::optional<Work> find(const cache::Key& key,
                           const std::function<bool(const Work&)>& fits = {}) const;
  void keep(const cache::Key& key, const Work& work, Scope scope);

  // A step's command, without the names of this checkout and of this run.
  std::vector<std::string> portable_command(const Step& step) const;

 private:
  const Job& job_;
  const Inputs& inputs_;
  const Workshop& workshop_;
  Ledger& ledger_;
  std::array<cache::Key, 3> scopes_;
};

}  // namespace cuweld::launcher
