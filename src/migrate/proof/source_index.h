// Reads a project's C++ and CUDA sources, to tell whether a changed command can affect them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "migrate/proof/snapshot.h"
#include "project/source_text.h"

namespace cuweld::migrate {

class SourceIndex {
 public:
  using Directories = std::vector<std::string>;

  SourceIndex() = default;
  explicit SourceIndex(std::vector<project::SourceText> texts);

  // Reads the sources of all compiles, and the headers that they name in any include directory
  // except the toolkit's. The result does not refer to the project.
  SourceIndex(const project::Project& project, const Snapshot& commands);

  // Whether the code of any of those files contains the identifier.
  bool mentions(const std::string& identifier);

  // Whether every #include that resolved with the first include path finds the same bytes with the
  // second, and every __has_include has the same result. Only the toolkit's directories may be
  // dropped, since a file that needs one of them then fails to compile.
  bool finds_same_headers(const Directories& before, const Directories& after);

 private:
  // Whether some name leads to different headers in the two directories.
  bool conflict(const std::string& one, const std::string& other);

  std::vector<project::SourceText> texts_;
  std::set<std::string> included_;  // The names in #include directives.
  std::set<std::string> probed_;    // The names in __has_include expressions.
  std::map<std::string, bool> mentions_;
  std::map<std::pair<std::string, std::string>, bool> conflicts_;
};

}  // namespace cuweld::migrate
