#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cuweld::launcher {

// A set of the folders whose paths a piece of work may hold.
using Anchors = unsigned;

namespace anchor {
constexpr Anchors project = 1;
constexpr Anchors build = 2;
constexpr Anchors toolkit = 4;
constexpr Anchors working_folder = 8;
constexpr Anchors all = 15;
}  // namespace anchor

// The folders whose whereabouts must not count, so that checkouts and build folders share entries.
// A portable path has a mark in the place of its root.
class Roots {
 public:
  // The build and source folders of the CMake build that the working directory is in, or else the
  // working directory.
  static Roots here();

  Roots() = default;
  Roots(const std::string& build, const std::string& project);

  void add(const std::string& folder, Anchors anchor);

  struct Prefix {
    Anchors anchor = 0;
    std::size_t size = 0;
  };

  Prefix root_of(std::string_view path) const;

  std::string portable_path(std::string path) const;
  std::string local_path(std::string path) const;

  // The same for every path within a text.
  std::string portable_text(std::string text) const;
  std::string local_text(std::string text) const;

  Anchors anchors_in(std::string_view text) const;

  // The roots as text, for what does depend on them.
  std::string spelt(Anchors anchors = anchor::all) const;

  static auto fields(auto& self) { return std::tie(self.roots_); }

 private:
  struct Root {
    std::string path;
    Anchors anchor = 0;

    std::string mark() const { return {static_cast<char>(anchor)}; }
    static auto fields(auto& self) { return std::tie(self.path, self.anchor); }
  };

  std::vector<Root> roots_;  // Longest first, as one may be within another.
};

}  // namespace cuweld::launcher
