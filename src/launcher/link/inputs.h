#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/link/context.h"
#include "launcher/link/libraries.h"
#include "os/file_status.h"
#include "symbols/inputs.h"

namespace cuweld::launcher {

// The files of a link, with their keys.
class LinkInputs {
 public:
  explicit LinkInputs(const LinkContext& context);

  // A result may be cached only if this still holds at the end.
  bool is_unchanged() const;

  // A key for all that nvlink reads of the files, except their names and module ids.
  cache::Key key() const;

  std::vector<std::string> module_ids() const;
  void add_dependencies(std::vector<Dependency>& dependencies) const;
  std::filesystem::path runtime_archive() const {
    return std::filesystem::absolute(parsed.runtime.at(0).path);
  }

  std::vector<Libraries> libraries;  // For each architecture. Only their warnings differ.
  std::vector<std::string> files;
  std::vector<std::optional<os::FileStatus>> statuses;  // Taken before the files are read.
  symbols::Inputs parsed;
  std::vector<cache::Key> object_keys;  // Of the device code alone.
  cache::Key runtime_key;
};

// LTO of code with line information records the mtime and size of each source. This is a key for
// those that a cubin's sources have now. A cached cubin is valid only while that key is unchanged.
cache::Key key_of_sources(std::string_view cubin);

}  // namespace cuweld::launcher
