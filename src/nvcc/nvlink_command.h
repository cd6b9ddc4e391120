// A command for nvlink, out of nvcc's plan.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::nvcc {

struct NvlinkCommand {
  // Throws UnsupportedCommand for an option that may read or write a further file.
  explicit NvlinkCommand(std::vector<std::string> given);

  std::vector<std::string> words;

  // The words that name no file or folder, in order, less the program.
  std::vector<std::string> options;
  std::vector<std::string> target_options;  // Those that say which GPU and host it is for.

  std::string architecture;
  std::string output;
  std::string registrations;  // The C file that lists the objects which were taken in.
  std::string nvvm_folder;

  std::vector<std::string> files;            // Those that it names outright.
  std::vector<std::string> libraries;        // By -l.
  std::vector<std::string> library_folders;  // By -L.

  // The first option that may not have the same effect on the parts of a link as on the whole.
  std::string option_for_one_link;

  // For one part of a link, which is told what to keep, and must not hide a warning.
  std::vector<std::string> options_for_part() const;

  bool has_lto() const;
  bool ignores_host_uses() const;
  bool refuses_warnings() const;

 private:
  void take_value(std::string_view name, const std::string& value);
};

}  // namespace cuweld::nvcc
