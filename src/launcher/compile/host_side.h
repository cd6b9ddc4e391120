// From the host code and the device images to the object. The three public methods that do work are
// tasks of the graph, and return whether they succeeded.
#pragma once

#include <string>

#include "launcher/compile/assembler_includes.h"
#include "launcher/compile/compile_cache.h"

namespace cuweld::launcher {

// The host compile's command, for another input and output. `mode` is -c or -S.
Words host_command(const PlannedStep& step, std::string_view mode, const std::string& input,
                   const std::string& output);

// Writes the C file of a fatbin with no images where the stub looks for it, and returns its text.
std::string write_empty_fatbin(CompileContext& context);

class HostSide {
 public:
  // With `hides_scratch`, debug information names temporary files as if they lay in TMPDIR itself.
  HostSide(CompileContext& context, const CompileInputs& inputs, const CompileCache& cache,
           bool hides_scratch);

  // Needs cudafe++'s output and cicc's stub. It does nothing unless the fatbin can be attached
  // afterwards: see late_fatbin.h.
  bool compile_to_assembly(const std::string& module_id);

  // Needs every image.
  bool run_fatbinary();

  // Needs both of those.
  bool make_object();

  const std::string& object() const { return object_; }
  const LateHeaders& late_headers() const { return late_headers_; }

  // Why the object depends on more than the inputs that the launcher knows. Empty if it does not.
  const std::string& obstacle() const { return obstacle_; }

  // Whether renaming the module id in the host code gives what compiling it with another would.
  bool is_renamable() const { return is_renamable_; }

 private:
  Words command(std::string_view mode, const std::string& input, const std::string& output) const;
  bool compile(std::string_view mode, const std::string& output);
  cache::Key key_of_assembly() const;
  bool can_rename_with_debug_info() const;
  void assemble(const std::string& output);
  bool run_wrapper();

  CompileContext& context_;
  StepRunner& runner_;
  const CompileInputs& inputs_;
  const CompileCache& cache_;
  const PlannedStep& step_;
  bool hides_scratch_;
  bool attaches_late_;
  AssemblerIncludes assembler_includes_;
  std::string fatbin_file_;
  std::string fatbin_template_;
  std::string module_id_;
  std::string assembly_;
  std::string module_id_in_assembly_;  // Another checkout's, if it was compiled there.
  std::string object_;
  LateHeaders late_headers_;
  std::string obstacle_;
  bool is_renamable_ = false;
};

}  // namespace cuweld::launcher
