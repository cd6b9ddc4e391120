// From the host's code and the device's images to the object. Each method that returns a bool is a
// task of the graph, and says whether it succeeded.
#pragma once

#include <string>

#include "launcher/compile/device_side.h"

namespace cuweld::launcher {

class HostSide {
 public:
  // With `hides_scratch`, debug information names temporary files as if they lay beside the scratch
  // folder, as nvcc's do.
  HostSide(const Bench& bench, bool hides_scratch);

  // Needs cudafe++'s output and cicc's stub. It does nothing if the fatbin cannot be attached late.
  bool compile_ahead(const std::string& module_id);

  // Needs every image.
  bool pack_images();

  // Needs both of those.
  bool finish();

  const std::string& object() const { return object_; }
  const Evidence& late_headers() const { return late_headers_; }

  // Whether the object depends on nothing but the inputs that the launcher knows.
  bool is_cacheable() const { return is_cacheable_; }

  // Whether renaming the module id in the host's code gives what compiling it with another would.
  bool is_renamable() const { return is_renamable_; }

 private:
  Workshop::Words command(std::string_view job, const std::string& input,
                          const std::string& output) const;
  Workshop::Words fatbinary_command(const std::string& output, bool with_images) const;
  bool compile(std::string_view job, const std::string& output);
  cache::Key key() const;
  void ask_for_assembler_report(Workshop::Words& words) const;
  bool has_assembler_includes() const;
  bool run_wrapper();

  Bench bench_;
  const Step& step_;
  bool hides_scratch_;
  bool attaches_late_;
  std::string fatbin_file_;
  std::string assembler_report_;
  std::string frame_;
  std::string module_id_;
  std::string assembly_;
  std::string assemblys_module_id_;  // Another checkout's, if it was compiled there.
  std::string object_;
  Evidence late_headers_;
  bool is_cacheable_ = false;
  bool is_renamable_ = false;
};

}  // namespace cuweld::launcher
