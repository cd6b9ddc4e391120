// A command for nvlink from nvcc's plan, which has only options that can be cached.
#pragma once

#include <string>
#include <vector>

#include "nvcc/command_line.h"

namespace cuweld::nvcc {

class NvlinkCommand {
 public:
  // Throws UnsupportedCommand for an option that may read or write a further file.
  explicit NvlinkCommand(std::vector<std::string> command);

  std::vector<std::string> words;

  // The words of the options that name no file or directory, in order.
  std::vector<std::string> options;
  std::vector<std::string> target_options;  // Those that say which GPU and host the link is for.

  std::string architecture;
  std::string output;
  std::string registrations;  // The C file in which nvlink lists the objects that it linked.
  std::string nvvm_directory;

  std::vector<std::string> files;                // The objects and archives that are named by path.
  std::vector<std::string> libraries;            // From -l.
  std::vector<std::string> library_directories;  // From -L.

  // The first option that rules out splitting the link into islands, or empty.
  std::string option_against_splitting;

  // The options for one part of a split link. A part is told what to keep, and must print every
  // warning, so this leaves out --ignore-host-info and --disable-warnings.
  std::vector<std::string> options_for_batch() const;

  bool has_lto() const { return line_.has("dlto") || line_.has("link-time-opt"); }
  bool ignores_host_uses() const { return line_.has("ignore-host-info"); }
  bool warnings_are_errors() const { return line_.has("warning-as-error"); }

 private:
  CommandLine line_;
};

}  // namespace cuweld::nvcc
