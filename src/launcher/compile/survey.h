#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "launcher/compile/evidence.h"
#include "launcher/compile/mentions.h"

namespace cuweld::launcher {

// Where the preprocessor looks, in order.
struct SearchPath {
  std::vector<std::string> quoted;  // Only for "name", after the includer's own folder.
  std::vector<std::string> angled;  // Led by those that it was given and that do not exist.
  std::vector<std::string> twins;   // Left out, for being the same as one of those.
};

// Gathers the evidence for a step, by making again each search that the step could have made.
class Survey {
 public:
  // `start` is a moment before the step read anything.
  Survey(const Roots& roots, const os::Timestamp& start) : roots_(roots), start_(start) {}

  // Finds a program as a shell would, and adds it. Throws UnsupportedCommand if there is none.
  std::string find_tool(const std::string& name, std::string_view search_path);
  void add_tool(const std::string& path);

  // A file that a tool would use if it were there. One that is there and is used must be added.
  void add_sought(const std::string& path);

  // A folder of GCCs. To Clang, a subfolder is one if it has crtbegin.o.
  void add_shelf(const std::string& folder);

  // After the last tool is added. `store` may be null. Throws UnsupportedCommand if one cannot be
  // read.
  void identify_tools(const std::string& library_path, const cache::Store* store);

  // Stands for some of those tools, wherever they lie.
  cache::Key contents_of(const std::vector<std::string>& tools) const;

  // Before add_sources(): a file that #line names. Diagnostics quote it, and debug information has
  // its time.
  void add_named_file(const std::string& path);

  // `files` are those that the preprocessor read. `preamble` has its -D and -include options,
  // written as directives.
  void add_sources(const std::vector<std::string>& files, const SearchPath& search,
                   std::string_view preamble = {});

  // After add_sources(): the files that the preprocessor says it read. One that the searches did
  // not come to, as by #embed, was found in some way that cannot be made again.
  void check_against(const std::vector<std::string>& reported);

  Evidence evidence() const;

  // False if a file changed after the start, so that the step may have read something else.
  bool is_settled() const { return is_settled_; }

  // Whether the same files are sure to be preprocessed to the same text.
  bool is_predictable() const { return is_predictable_; }

  // The roots of the headers that a source names by their paths, which another checkout would
  // share.
  Anchors named_roots() const { return named_roots_; }

 private:
  const std::optional<os::FileStatus>& stamp(const std::string& path);
  std::optional<std::string> look_in(std::string folder, std::string_view name);
  bool find_in(const std::string& folder, std::string_view name);
  void search(const Mention& mention, const std::string& own_folder, const SearchPath& path);
  std::set<std::string_view> possible_names(const std::vector<std::string>& files,
                                            const SearchPath& path);
  void add_twins(const SearchPath& path);
  std::optional<std::string> read(const std::string& file);
  bool follow(std::string_view text, const std::string& folder, const SearchPath& path);

  const Roots& roots_;
  const os::Timestamp& start_;
  Evidence evidence_;
  std::unordered_map<std::string, std::optional<os::FileStatus>> stamps_;
  std::map<std::string, std::set<std::string>> lacking_;
  std::set<std::string> not_files_;
  std::unordered_set<std::string> searched_;
  std::set<std::string> found_;
  std::set<std::string> programs_;  // The tools that are run.
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::int64_t>, os::Digest> contents_;
  bool is_settled_ = true;
  bool is_predictable_ = true;
  Anchors named_roots_ = 0;
};

}  // namespace cuweld::launcher
