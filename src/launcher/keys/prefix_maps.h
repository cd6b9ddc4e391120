// The host compiler's -ffile-prefix-map=OLD=NEW and its relatives, with which checkouts give the
// same object.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "launcher/keys/base_dirs.h"

namespace cuweld::launcher {

// Those that GCC applies to debug information.
class PrefixMaps {
 public:
  explicit PrefixMaps(const std::vector<std::string>& host_options);

  bool empty() const { return maps_.empty(); }
  std::string applied_to(const std::string& path) const;

 private:
  std::vector<std::pair<std::string, std::string>> maps_;
};

// Such an option with a portable OLD. Any other word stays as it is.
std::string portable_prefix_map(std::string word, const BaseDirs& base_dirs);

}  // namespace cuweld::launcher
