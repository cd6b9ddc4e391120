// The steps of NVIDIA's tools. Each method is a task of the graph, and returns whether it
// succeeded.
#pragma once

#include <atomic>
#include <string>

#include "launcher/compile/inputs.h"
#include "launcher/compile/memo.h"

namespace cuweld::launcher {

// What the tasks of the second half of a compile work with.
struct Bench {
  const Job& job;
  const Recipe& recipe;
  const Inputs& inputs;
  Workshop& workshop;
  Memo& memo;
  Ledger& ledger;
};

class DeviceSide {
 public:
  explicit DeviceSide(const Bench& bench) : bench_(bench) {}

  // cudafe++. It settles the module id, unless one is given.
  bool split_host_code(const Step& step, const std::string& given_id);

  // cicc. It does not wait for cudafe++, but that must have started.
  bool compile(const Step& step);

  bool assemble(const Step& step);

  // Empty until cudafe++ has ended.
  std::string module_id() const { return knows_id_ ? module_id_ : ""; }

  // Once every cicc has ended: whether the device code has the id, and whether renaming finds it.
  bool holds_module_id() const { return holds_id_; }
  bool is_renamable() const { return is_renamable_; }

 private:
  bool await_module_id(const Step& step) const;
  bool compile_ahead(const Step& step);
  bool hides_module_id(const Step& step) const;
  void restore(const Step& step, const Work& work) const;
  void keep(const Step& step, const cache::Key& key, bool is_renamable = true) const;

  Bench bench_;
  std::string module_id_;
  std::atomic<bool> knows_id_ = false;
  std::atomic<bool> holds_id_ = false;
  std::atomic<bool> is_renamable_ = true;
};

}  // namespace cuweld::launcher
