#include "migrate/proof/source_index.h"

#include "migrate/containers.h"
#include "migrate/proof/toolkit_files.h"
#include "os/shared_files.h"
#include "os/text.h"
#include "project/paths.h"

namespace cuweld::migrate {
namespace {

namespace fs = std::filesystem;
using project::SourceText;

std::vector<SourceText> read_sources(const project::Project& project, const Snapshot& commands) {
  project::SourceTexts reader(project);
  std::vector<SourceText> texts;
  std::set<fs::path> seen;
  for (const project::Compile& compile : project.compiles()) {
    for (const SourceText* text : reader.read_by(compile)) {
      if (seen.insert(text->path).second) texts.push_back(*text);
    }
  }
  std::set<fs::path> include_path;
  for (const Record& record : commands) {
    const SettingKey key{SettingKind::include_path};
    for (auto& each : os::split(find_or_empty(record.settings, key), "\n"))
      include_path.insert(each);
  }
  std::erase_if(include_path, is_toolkit_directory);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    std::set<fs::path> directories = include_path;
    directories.insert(texts[i].path.parent_path());
    for (const SourceText::Include& include : std::vector(texts[i].includes)) {
      for (const fs::path& directory : directories) {
        const fs::path file = project::resolved(include.name, directory);
        std::error_code missing;
        if (seen.insert(file).second && fs::is_regular_file(file, missing)) {
          texts.push_back(reader.of(fs::canonical(file)));
        }
      }
    }
  }
  return texts;
}

bool looks_like_header(const fs::path& file) {
  const std::string extension = file.extension().string();
  if (extension.empty()) return os::lower_case(file.filename()) == file.filename().string();
  return os::starts_with_one_of(extension, {".h", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".tcc"});
}

bool both_exist_and_differ(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::is_regular_file(one, ignored) && fs::is_regular_file(other, ignored) &&
         os::try_read(one) != os::try_read(other);
}

bool have_conflicting_headers(const fs::path& one, const fs::path& other, int depth = 0) {
  constexpr int max_depth = 16;  // Symlinks may form a loop.
  std::error_code ignored;
  if (depth > max_depth || !fs::is_directory(other, ignored) ||
      fs::equivalent(one, other, ignored)) {
    return false;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(one, ignored)) {
    const fs::path name = entry.path().filename();
    if (name.string().starts_with('.') || name == "CMakeFiles") continue;
    if (entry.is_directory(ignored)
            ? have_conflicting_headers(entry, other / name, depth + 1)
            : looks_like_header(name) && both_exist_and_differ(entry, other / name)) {
      return true;
    }
  }
  return false;
}

// The directories that the compiler searches by default, after all those on its command line.
SourceIndex::Directories system_directories() {
  SourceIndex::Directories directories{"/usr/include", "/usr/local/include"};
  std::error_code missing;
  for (const auto& release : fs::directory_iterator("/usr/include/c++", missing)) {
    directories.push_back(release.path().string());
  }
  return directories;
}

}  // namespace

SourceIndex::SourceIndex(std::vector<SourceText> texts) : texts_(std::move(texts)) {
  for (const SourceText& text : texts_) {
    for (const SourceText::Include& include : text.includes) included_.insert(include.name);
    // A SourceText has its string literals blanked, so the names come from the file itself.
    const std::vector<std::size_t> probes = text.find("__has_include");
    const std::string bytes = probes.empty() ? "" : os::try_read(text.path).value_or("");
    for (const std::size_t offset : probes) {
      std::string_view rest = std::string_view(bytes).substr(std::min(offset, bytes.size()));
      const std::vector<std::string> words = os::split(os::take_line(rest), " \t()<>\"");
      if (words.size() > 1) probed_.insert(words[1]);
    }
  }
}

SourceIndex::SourceIndex(const project::Project& project, const Snapshot& commands)
    : SourceIndex(read_sources(project, commands)) {}

bool SourceIndex::mentions(const std::string& identifier) {
  const auto [entry, is_new] = mentions_.try_emplace(identifier);
  const auto has_it = [&](const SourceText& text) { return !text.find(identifier).empty(); };
  if (is_new) entry->second = std::ranges::any_of(texts_, has_it);
  return entry->second;
}

bool SourceIndex::conflict(const std::string& one, const std::string& other) {
  const auto [entry, is_new] = conflicts_.try_emplace({one, other});
  const auto differs = [&](const std::string& name) {
    return both_exist_and_differ(fs::path(one) / name, fs::path(other) / name);
  };
  if (is_new) {
    entry->second = have_conflicting_headers(one, other) || std::ranges::any_of(included_, differs);
  }
  return entry->second;
}

bool SourceIndex::finds_same_headers(const Directories& before, const Directories& after) {
  // A directory that is not in a list ranks after all that are.
  const auto rank = [](const Directories& list, const std::string& directory) {
    return std::ranges::find(list, directory) - list.begin();
  };
  for (const std::string& name : probed_) {
    const auto has_it = [&](const fs::path& directory) { return fs::exists(directory / name); };
    if (std::ranges::any_of(before, has_it) != std::ranges::any_of(after, has_it)) return false;
  }
  for (const std::string& each : before) {
    if (!os::has(after, each) && fs::exists(each) && !is_toolkit_directory(each)) return false;
  }
  for (const std::string& directory : after) {
    const bool is_new = !os::has(before, directory) && !is_toolkit_directory(directory);
    const auto is_shadowed = [&](const std::string& other) { return conflict(directory, other); };
    if (is_new && std::ranges::any_of(system_directories(), is_shadowed)) return false;
    for (const std::string& other : before) {
      const bool is_overtaken = rank(before, other) < rank(before, directory) &&
                                rank(after, directory) < rank(after, other);
      if (is_overtaken && is_shadowed(other)) return false;
    }
  }
  return true;
}

}  // namespace cuweld::migrate
