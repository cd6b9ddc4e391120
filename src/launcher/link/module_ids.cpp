#include "launcher/link/module_ids.h"

#include <algorithm>
#include <numeric>

#include "os/text.h"

namespace cuweld::launcher {

std::optional<std::string> with_module_ids(const std::string& bytes,
                                           const std::vector<std::string>& old_ids,
                                           const std::vector<std::string>& new_ids) {
  if (old_ids == new_ids) return bytes;
  if (old_ids.size() != new_ids.size()) return std::nullopt;
  // One id may begin with another, so the longer is written last.
  std::vector<std::size_t> order(old_ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return old_ids[index].size(); });

  std::string renamed = bytes;
  for (const std::size_t index : order) {
    const std::string& old_id = old_ids[index];
    for (std::size_t at = 0; (at = os::find(bytes, old_id, at)) != std::string::npos; ++at) {
      if (old_id.size() != new_ids[index].size()) return std::nullopt;
      renamed.replace(at, old_id.size(), new_ids[index]);
    }
  }
  return renamed;
}

}  // namespace cuweld::launcher
