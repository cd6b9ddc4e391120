#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace cuweld::migrate {

// Judges two lists of include folders by what is in the folders.
class IncludeOrders {
 public:
  using Folders = std::vector<std::string>;

  // The names that the sources give to #include, and to __has_include.
  explicit IncludeOrders(std::set<std::string> included = {}, std::set<std::string> probed = {})
      : included_(std::move(included)), probed_(std::move(probed)) {}

  // Whether every #include that the first list resolved finds the same bytes by the second, and
  // every
  // __has_include has the same answer. Only the toolkit's folders may go: a file that needs one
  // then fails to build.
  bool find_the_same_headers(const Folders& before, const Folders& after);

 private:
  bool clash(const std::string& one, const std::string& other);

  std::set<std::string> included_;
  std::set<std::string> probed_;
  std::map<std::pair<std::string, std::string>, bool> clashes_;
};

}  // namespace cuweld::migrate
