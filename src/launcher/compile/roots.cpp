#include "launcher/compile/roots.h"

#include <filesystem>

#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

std::string cache_value(std::string_view cache, const std::string& name) {
  const std::string start = "\n" + name + "=";
  const std::size_t at = cache.rfind(start);
  if (at == std::string_view::npos) return {};
  cache.remove_prefix(at + start.size());
  return std::string(os::trim(os::take_line(cache)));
}

}  // namespace

Roots Roots::here() {
  const std::filesystem::path start = std::filesystem::current_path();
  for (auto folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
    if (const auto cache = os::try_read(folder / "CMakeCache.txt")) {
      return {cache_value(*cache, "CMAKE_CACHEFILE_DIR:INTERNAL"),
              cache_value(*cache, "CMAKE_HOME_DIRECTORY:INTERNAL")};
    }
  }
  return {start, start};
}

Roots::Roots(const std::string& build, const std::string& project) {
  add(project, anchor::project);
  add(build, anchor::build);
}

void Roots::add(const std::string& folder, Anchors anchor) {
  if (folder.size() <= 1 || std::ranges::count(roots_, folder, &Root::path) > 0) return;
  roots_.push_back({folder, anchor});
  std::ranges::sort(roots_, std::greater(), [](const Root& root) { return root.path.size(); });
}

Roots::Prefix Roots::root_of(std::string_view path) const {
  for (const Root& root : roots_) {
    const std::size_t size = root.path.size();
    if (path.starts_with(root.path) && (path.size() == size || path[size] == '/')) {
      return {root.anchor, size};
    }
  }
  return {};
}

std::string Roots::portable_path(std::string path) const {
  const auto [anchor, size] = root_of(path);
  if (anchor != 0) path.replace(0, size, 1, static_cast<char>(anchor));
  return path;
}

std::string Roots::local_path(std::string path) const {
  for (const Root& root : roots_) {
    if (path.starts_with(root.mark())) return path.replace(0, 1, root.path);
  }
  return path;
}

std::string Roots::portable_text(std::string text) const {
  for (const Root& root : roots_) {
    if (text.ends_with(root.path))
      text.replace(text.size() - root.path.size(), text.size(), root.mark());
    text = os::replace_all(std::move(text), root.path + '/', root.mark() + '/');
  }
  return text;
}

std::string Roots::local_text(std::string text) const {
  for (const Root& root : roots_) text = os::replace_all(std::move(text), root.mark(), root.path);
  return text;
}

Anchors Roots::anchors_in(std::string_view text) const {
  Anchors anchors = 0;
  for (const Root& root : roots_) {
    if (os::contains(text, root.path)) anchors |= root.anchor;
  }
  return anchors;
}

std::string Roots::spelt(Anchors anchors) const {
  std::string text;
  for (const Root& root : roots_) {
    if ((root.anchor & anchors) != 0) text.append(root.mark()).append(root.path);
  }
  return text;
}

}  // namespace cuweld::launcher
