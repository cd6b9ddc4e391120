#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/link/crew.h"
#include "launcher/link/libraries.h"
#include "os/file_status.h"
#include "symbols/inputs.h"

namespace cuweld::launcher {

// The files of a link, with their keys.
class Material {
 public:
  explicit Material(Crew& crew);

  // A result may be cached only if this still holds at the end.
  bool is_unchanged() const;

  // All that nvlink reads of the files, but their names and module ids.
  cache::Key key() const;

  std::vector<std::string> module_ids() const;
  std::filesystem::path runtime_archive() const {
    return std::filesystem::absolute(inputs.runtime.at(0).path);
  }

  std::vector<Libraries> libraries;  // For each architecture. Only their warnings differ.
  std::vector<std::string> files;
  std::vector<std::optional<os::FileStatus>> stamps;  // Taken before the files are read.
  symbols::Inputs inputs;
  std::vector<cache::Key> object_keys;  // Of the device code alone.
  cache::Key runtime_key;
};

// LTO of code with line information records the time and size of each source. This stands for those
// that the sources named in a cubin have now, so a cached cubin is good only while it is unchanged.
cache::Key key_of_sources(std::string_view cubin);

}  // namespace cuweld::launcher
