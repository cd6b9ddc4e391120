// Making the manifest of a compile.
//
// The preprocessor reports the files that it read, but a file that appears earlier in its search
// path changes the compile too. So the scanner repeats every search that the preprocessor could
// have made, and records each path that was absent.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "launcher/keys/include_directives.h"
#include "launcher/keys/manifest.h"

namespace cuweld::launcher {

// Where the preprocessor looks, in order.
struct SearchPath {
  std::vector<std::string> quoted;      // Only for "name", after the includer's own directory.
  std::vector<std::string> angled;      // Those that do not exist come first.
  std::vector<std::string> duplicates;  // The compiler dropped these as the same as one above.
};

class DependencyScanner {
 public:
  // `start` is a time before the step read anything.
  DependencyScanner(const BaseDirs& base_dirs, const os::Timestamp& start)
      : base_dirs_(base_dirs), start_(start) {}

  // Finds a program as a shell would, and adds it. Throws UnsupportedCommand if there is none.
  std::string find_tool(const std::string& name, std::string_view search_path);
  void add_tool(const std::string& path);

  // A file that a tool would use if it were there. If it is there and is used, add it as a tool.
  void add_searched_file(const std::string& path);

  // A directory in which Clang looks for the newest GCC, which is a subdirectory with a crtbegin.o.
  void add_gcc_directory(const std::string& directory);

  // Call it after the last tool is added. Throws UnsupportedCommand if one cannot be read.
  void hash_tools(const std::string& library_path, const cache::Store* store);

  // A key for the content of some of those tools and of their libraries, wherever they lie.
  cache::Key contents_of(const std::vector<std::string>& tools) const;

  // Call it before add_sources(), for a file that #line names. Diagnostics quote such a file, and
  // debug information holds its mtime.
  void add_named_file(const std::string& path);

  // `files` are those that the preprocessor read. `preamble` has its -D and -include options,
  // written as directives.
  void add_sources(const std::vector<std::string>& files, const SearchPath& search,
                   std::string_view preamble = {});

  // Call it after add_sources(), with the preprocessor's own list of what it read. A file that the
  // scan did not reach, such as one that #embed reads, was found in a way that cannot be repeated.
  void check_against(const std::vector<std::string>& reported);

  Manifest manifest() const;

  // False if a file changed after the start, so that the step may have read something else.
  bool is_unchanged() const { return is_unchanged_; }

  // Why the same files may be preprocessed to another text next time. Empty if they cannot be.
  const std::string& obstacle() const { return obstacle_; }

  // The base directories of headers that are named by absolute path. Another checkout would read
  // these same files, and not its own.
  BaseDirSet named_base_dirs() const { return named_base_dirs_; }

 private:
  const std::optional<os::FileStatus>& status(const std::string& path);
  std::optional<std::string> look_in(std::string directory, std::string_view name);
  bool find_in(const std::string& directory, std::string_view name);
  void search(const IncludeDirective& directive, const std::string& own_directory,
              const SearchPath& path);
  std::set<std::string_view> possible_names(const std::vector<std::string>& files,
                                            const SearchPath& path);
  void add_duplicates(const SearchPath& path);
  std::optional<std::string> read(const std::string& file);
  bool follow_includes(std::string_view text, const std::string& file, const SearchPath& path);

  const BaseDirs& base_dirs_;
  const os::Timestamp& start_;
  Manifest manifest_;
  std::unordered_map<std::string, std::optional<os::FileStatus>> statuses_;
  std::map<std::string, std::set<std::string>> absent_;  // Names, by directory.
  std::set<std::string> not_files_;
  std::unordered_set<std::string> searched_;
  std::set<std::string> found_;
  std::set<std::string> programs_;  // The tools that are run.
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::int64_t>, os::Digest> contents_;
  bool is_unchanged_ = true;
  std::string obstacle_;
  BaseDirSet named_base_dirs_ = 0;
};

}  // namespace cuweld::launcher
