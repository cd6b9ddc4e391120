#include "diagnose/queries/includes.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "diagnose/diagnosis.h"
#include "diagnose/queries/flags.h"
#include "diagnose/queries/recompile.h"
#include "diagnose/queries/toolkit.h"
#include "os/files.h"

namespace cuweld::diagnose {
namespace {

// The directories that the C++ compiler searches by default, as CMake recorded them.
std::vector<fs::path> implicit_directories(const Project& project) {
  std::vector<fs::path> directories{"/usr/include", "/usr/local/include"};
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(project.run().build / "CMakeFiles", ignored)) {
    const fs::path compiler_info = entry.path() / "CMakeCXXCompiler.cmake";
    if (!fs::exists(compiler_info, ignored)) continue;
    const listfile::File file(compiler_info, os::read_file(compiler_info));
    for (const listfile::Command& command : file.commands()) {
      if (!command.find("CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES")) continue;
      for (std::string& directory : project::split_list(command.arguments.back().text)) {
        directories.emplace_back(std::move(directory));
      }
    }
  }
  return directories;
}

// The first of the directories that holds a header, or an empty path.
fs::path directory_holding(const std::vector<fs::path>& directories, const std::string& header) {
  std::error_code ignored;
  const auto found = std::ranges::find_if(directories, [&](const fs::path& directory) {
    return fs::exists(directory / header, ignored);
  });
  return found == directories.end() ? fs::path{} : *found;
}

std::vector<HeaderNotOnPath> reported_headers(const Context& context) {
  std::vector<HeaderNotOnPath> headers;
  for (const Message* message : context.messages(Problem::missing_header)) {
    const Compile* compile = context.project.compile_of(*message);
    if (!compile || !compile->target || compile->is_cuda()) continue;
    const fs::path file = toolkit_header(context.project, message->subject);
    if (file.empty()) continue;
    headers.push_back(
        {compile, message->subject, file, place_of(context.project, *message), {message}});
  }
  return headers;
}

// Finds toolkit headers that are not on the include path by reading the sources.
class IncludeScanner {
 public:
  explicit IncludeScanner(const Context& context)
      : context_(context), implicit_(implicit_directories(context.project)) {}

  void scan(const Compile& compile, std::vector<HeaderNotOnPath>& headers) {
    const std::vector<const SourceText*> unconditional = always_read_by(context_, compile);
    for (const SourceText* source :
         compile.made ? context_.sources.read_by(compile) : unconditional) {
      for (const SourceText::Include& include : source->includes) {
        HeaderNotOnPath header = locate(include.name);
        // If a build ran, it has already reported the headers that cannot be found at all.
        if (header.file.empty() ||
            (header.system_directory.empty() && context_.project.run().built))
          continue;
        std::vector<fs::path> directories = compile.include_folders();
        directories.push_back(source->path.parent_path());
        if (!directory_holding(directories, include.name).empty()) continue;
        const bool is_unconditional =
            os::has(unconditional, source) && conditions_at(*source, include.offset).empty();
        if (!is_unconditional && !preprocessor_confirms(compile, header)) continue;
        header.compile = &compile;
        if (context_.project.owns(source->path))
          header.included_at = place_of(*source, include.offset);
        headers.push_back(std::move(header));
      }
    }
  }

 private:
  // Only one file of each target is preprocessed, since its files mostly share their definitions.
  bool preprocessor_confirms(const Compile& compile, const HeaderNotOnPath& header) {
    return compile.made && preprocessed_.emplace(compile.target, header.name).second &&
           reads_header(compile, header.system_directory / header.name);
  }

  // The result's `file` is empty if the header is not the toolkit's, or if it is correct for it to
  // come from the system.
  const HeaderNotOnPath& locate(const std::string& name) {
    const auto [known, is_new] = located_.try_emplace(name);
    HeaderNotOnPath& header = known->second;
    if (!is_new) return header;
    header = {.name = name, .file = toolkit_header(context_.project, name)};
    if (header.file.empty()) return header;
    header.system_directory = directory_holding(implicit_, name);
    // CMake leaves a directory off the command line if the compiler searches it anyway.
    const bool searched = std::ranges::any_of(implicit_, [&](const fs::path& directory) {
      std::error_code ignored;
      return fs::equivalent((directory / name).parent_path(), header.file.parent_path(), ignored);
    });
    if (searched || (!header.system_directory.empty() && os::contains(name, "/")))
      header.file.clear();
    return header;
  }

  const Context& context_;
  const std::vector<fs::path> implicit_;
  std::map<std::string, HeaderNotOnPath> located_;
  std::set<std::pair<const Target*, std::string>> preprocessed_;
};

}  // namespace

std::vector<std::string> conditions_at(const SourceText& source, std::size_t offset) {
  std::vector<std::string> open;
  std::string guard;
  int directives = 0;
  bool guarded = false;
  const std::string_view code = std::string_view(source.code).substr(0, offset);
  for (std::size_t at = code.find('#'); at != std::string_view::npos; at = code.find('#', at + 1)) {
    const std::string_view line = code.substr(at + 1, code.find('\n', at) - at - 1);
    const auto words = os::split(line, " \t\r()!");
    if (words.empty() || words[0] == "pragma") continue;
    ++directives;
    if (os::is_one_of(words[0], {"if", "ifdef", "ifndef"})) open.emplace_back(line);
    if (words[0] == "endif" && !open.empty()) open.pop_back();
    if (directives == 1 && !open.empty()) guard = words.back();
    if (directives == 2) guarded = words[0] == "define" && words.size() > 1 && words[1] == guard;
    guarded = guarded && !open.empty();
  }
  if (guarded) open.erase(open.begin());
  return open;
}

std::vector<const SourceText*> always_read_by(const Context& context, const Compile& compile) {
  std::vector<const SourceText*> texts{&context.sources.of(compile.source)};
  std::set<fs::path> seen{compile.source};
  for (std::size_t index = 0; index < texts.size(); ++index) {
    for (const SourceText::Include& include : texts[index]->includes) {
      const fs::path file = context.sources.resolve(compile, *texts[index], include);
      if (!file.empty() && !seen.contains(file) &&
          conditions_at(*texts[index], include.offset).empty()) {
        seen.insert(file);
        texts.push_back(&context.sources.of(file));
      }
    }
  }
  return texts;
}

std::vector<HeaderNotOnPath> headers_not_on_path(const Context& context) {
  std::vector<HeaderNotOnPath> headers = reported_headers(context);
  IncludeScanner scanner(context);
  for (const Compile& compile : context.project.compiles()) {
    if (is_plain_host_compile(compile)) scanner.scan(compile, headers);
  }
  return headers;
}

bool is_in_cccl_directory(const fs::path& file) {
  return os::contains(file.generic_string(), "/include/cccl/");
}

}  // namespace cuweld::diagnose
