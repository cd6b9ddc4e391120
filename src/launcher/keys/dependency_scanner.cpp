#include "launcher/keys/dependency_scanner.h"

#include <filesystem>

#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

std::string directory_of(const std::string& file) {
  const std::size_t slash = file.rfind('/');
  return slash == std::string::npos ? "." : file.substr(0, slash);
}

auto inode_of(const os::FileStatus& status) {
  return std::tuple(status.inode, status.size, status.ctime);
}

}  // namespace

// Every name by which a search could have found the files.
std::set<std::string_view> DependencyScanner::possible_names(const std::vector<std::string>& files,
                                                             const SearchPath& path) {
  std::set<std::string_view> names;
  const auto add_below = [&](const std::string& directory) {
    const std::string prefix = directory.ends_with('/') ? directory : directory + '/';
    bool has_any = false;
    for (const std::string_view file : files) {
      if (!file.starts_with(prefix)) continue;
      names.insert(file.substr(prefix.size()));
      has_any = true;
    }
    return has_any;
  };
  for (const auto* directories : {&path.quoted, &path.angled}) {
    for (const std::string& directory : *directories) {
      add_below(directory);
      std::error_code missing;
      const std::string real = std::filesystem::canonical(directory, missing);
      if (!missing && real != directory && add_below(real)) {
        manifest_.aliases.push_back(
            {base_dirs_.portable_path(directory), base_dirs_.portable_path(real)});
      }
    }
  }
  return names;
}

void DependencyScanner::add_duplicates(const SearchPath& path) {
  for (const std::string& duplicate : path.duplicates) {
    for (const auto* directories : {&path.quoted, &path.angled}) {
      for (const std::string& directory : *directories) {
        if (directory == duplicate || !status(duplicate) || status(directory) != status(duplicate))
          continue;
        manifest_.aliases.push_back(
            {base_dirs_.portable_path(duplicate), base_dirs_.portable_path(directory)});
      }
    }
  }
}

const std::optional<os::FileStatus>& DependencyScanner::status(const std::string& path) {
  const auto [entry, is_new] = statuses_.try_emplace(path);
  if (is_new) entry->second = os::file_status(path);
  return entry->second;
}

// One missing directory stands for all the names below it.
std::optional<std::string> DependencyScanner::look_in(std::string directory,
                                                      std::string_view name) {
  for (;;) {
    const std::size_t slash = name.find('/');
    const std::string_view part = name.substr(0, slash);
    std::string path = (directory + '/').append(part);
    const std::optional<os::FileStatus>& found = status(path);
    if (!found) {
      if (absent_[directory].emplace(part).second && os::is_symlink(path)) not_files_.insert(path);
      return std::nullopt;
    }
    const bool is_directory = found->kind == os::FileStatus::Kind::folder;
    const bool is_last = slash == std::string_view::npos;
    if (is_last && !is_directory) return path;
    if (is_last || !is_directory) {
      not_files_.insert(directory.append("/").append(name));
      return std::nullopt;
    }
    directory = std::move(path);
    name.remove_prefix(slash + 1);
  }
}

std::string DependencyScanner::find_tool(const std::string& name, std::string_view search_path) {
  std::optional<std::string> found;
  if (os::contains(name, "/")) found = name;
  // nvcc puts directories of its own before the user's.
  const std::string users = os::environment("PATH").value_or("");
  if (!search_path.ends_with(users))
    throw nvcc::UnsupportedCommand("a toolkit that sets its own PATH");
  search_path.remove_suffix(users.size());
  for (const std::string& directory : os::split(search_path, ":")) {
    if (!found) found = look_in(directory, name);
  }
  const bool is_users = !found;
  if (is_users) found = os::find_program(name);
  if (!found) throw nvcc::UnsupportedCommand("a tool that is missing");
  if (is_users && std::ranges::count(manifest_.programs, name, &Manifest::Program::name) == 0) {
    manifest_.programs.push_back({name, base_dirs_.portable_path(*found)});
  }
  add_tool(*found);
  programs_.insert(*found);
  return *found;
}

void DependencyScanner::add_tool(const std::string& path) {
  const std::string portable = base_dirs_.portable_path(path);
  if (std::ranges::count(manifest_.tools, portable, &Manifest::File::path) > 0) return;
  if (const auto& found = status(path)) {
    manifest_.tools.push_back({portable, *found});
  } else {
    not_files_.insert(path);
  }
}

void DependencyScanner::add_searched_file(const std::string& path) {
  look_in(directory_of(path), std::string_view(path).substr(path.rfind('/') + 1));
}

void DependencyScanner::add_gcc_directory(const std::string& directory) {
  const std::vector<std::string> names = names_in(directory);
  for (const std::string& name : names) {
    add_tool(std::filesystem::path(directory) / name / "crtbegin.o");
  }
  is_unchanged_ &= start_.is_after(status(directory).value_or(os::FileStatus()));
  manifest_.listings.push_back({base_dirs_.portable_path(directory), names});
}

void DependencyScanner::hash_tools(const std::string& library_path, const cache::Store* store) {
  manifest_.library_path = base_dirs_.portable_text(library_path);
  for (Manifest::File& tool : manifest_.tools) {
    const std::string path = base_dirs_.local_path(tool.path);
    const std::optional<os::Digest> content = hash_of_tool(path, store);
    if (!content) throw nvcc::UnsupportedCommand("a tool that cannot be read");
    is_unchanged_ &= start_.is_after(tool.status) && os::file_status(path) == tool.status;
    tool.content = *content;
    if (!programs_.contains(path)) continue;
    const std::optional<LoadedLibraries> libraries = loaded_libraries(path, library_path, store);
    if (!libraries) throw nvcc::UnsupportedCommand("a tool whose libraries cannot be read");
    manifest_.libraries.push_back({tool.path, libraries->content});
    // A copy of the tool in another directory may load other libraries.
    manifest_.loader_paths.push_back({path, tool.status});
    for (const PathStatus& each : libraries->searched) {
      if (!os::has(manifest_.loader_paths, each)) manifest_.loader_paths.push_back(each);
    }
  }
  manifest_.loader_input = manifest_.key_of_loader_input(base_dirs_);
}

cache::Key DependencyScanner::contents_of(const std::vector<std::string>& tools) const {
  std::vector<os::Digest> contents;
  for (const std::string& path : tools) {
    const std::string portable = base_dirs_.portable_path(path);
    const auto tool = std::ranges::find(manifest_.tools, portable, &Manifest::File::path);
    contents.push_back(tool == manifest_.tools.end() ? os::Digest() : tool->content);
    for (const auto& [program, libraries] : manifest_.libraries) {
      if (program == portable) contents.push_back(libraries);
    }
  }
  return cache::key_of(contents);
}

bool DependencyScanner::find_in(const std::string& directory, std::string_view name) {
  std::optional<std::string> file = look_in(directory, name);
  if (file) found_.insert(std::move(*file));
  return file.has_value();
}

void DependencyScanner::search(const IncludeDirective& directive, const std::string& own_directory,
                               const SearchPath& path) {
  if (directive.name.starts_with('/')) {
    named_base_dirs_ |= base_dirs_.named_in(directive.name);
    find_in("", directive.name.substr(1));
    return;
  }
  // Where a search for the next header would start is not known, so it takes in every directory.
  const auto ends_in = [&](const std::string& directory) {
    return find_in(directory, directive.name) && !directive.is_next;
  };
  if (directive.is_quoted && ends_in(own_directory)) return;
  const char kind = directive.is_next ? '+' : directive.is_quoted ? '"' : '<';
  if (!searched_.insert(kind + std::string(directive.name)).second) return;
  if (kind != '<' && std::ranges::any_of(path.quoted, ends_in)) return;
  static_cast<void>(std::ranges::any_of(path.angled, ends_in));
}

std::optional<std::string> DependencyScanner::read(const std::string& file) {
  std::optional<std::string> text = os::try_read(file);
  const std::optional<os::FileStatus> after = os::file_status(file);
  if (!text || !after || !start_.is_after(*after) || after != status(file)) {
    is_unchanged_ = false;
    return std::nullopt;
  }
  contents_[inode_of(*after)] = os::hash(*text);
  return text;
}

// Returns whether the text also includes a header whose name comes from a macro.
bool DependencyScanner::follow_includes(std::string_view text, const std::string& file,
                                        const SearchPath& path) {
  const std::string joined = with_lines_joined(text);
  const IncludeDirectives directives = find_include_directives(joined);
  if (obstacle_.empty() && !directives.unpredictable.empty())
    obstacle_ = file + " has " + std::string(directives.unpredictable);
  const std::string directory = directory_of(file);
  for (const IncludeDirective& directive : directives.headers) search(directive, directory, path);
  return directives.includes_by_macro;
}

void DependencyScanner::add_named_file(const std::string& path) {
  named_base_dirs_ |= base_dirs_.named_in(path);
  const std::optional<os::FileStatus>& found = status(path);
  if (!found) {
    not_files_.insert(path);
  } else if (found->kind == os::FileStatus::Kind::file) {
    found_.insert(path);
  }
}

void DependencyScanner::check_against(const std::vector<std::string>& reported) {
  for (const std::string& file : reported) {
    const bool is_known = status(file) && contents_.contains(inode_of(*status(file)));
    if (!is_known && obstacle_.empty())
      obstacle_ = "the search for " + file + " cannot be repeated";
  }
}

void DependencyScanner::add_sources(const std::vector<std::string>& files,
                                    const SearchPath& search_path, std::string_view preamble) {
  add_duplicates(search_path);
  follow_includes(preamble, "the command line", search_path);
  std::set<std::string> with_macros;
  for (const std::string& file : files) {
    const std::optional<std::string> text = read(file);
    if (text && follow_includes(*text, file, search_path)) with_macros.insert(directory_of(file));
  }
  for (const std::string_view name : possible_names(files, search_path)) {
    search({name}, "", search_path);
    for (const std::string& directory : with_macros) search({name, true}, directory, search_path);
  }

  // A file is recorded under the path of its search, as a symlink on that path may later change.
  // One that was found and not read counts too: it may be a copy that `#pragma once` skipped.
  std::set<decltype(inode_of({}))> reached;
  for (const std::string& file : found_) reached.insert(inode_of(*status(file)));
  for (const std::string& file : files) {
    if (status(file) && !reached.contains(inode_of(*status(file)))) found_.insert(file);
  }
  found_.insert(files.at(0));
  for (const std::string& file : found_) {
    const os::FileStatus now = status(file).value_or(os::FileStatus());
    if (!contents_.contains(inode_of(now))) read(file);
    manifest_.files.push_back({base_dirs_.portable_path(file), now, contents_[inode_of(now)]});
  }
  // The project's own come first, as they are the ones that change.
  std::ranges::stable_partition(manifest_.files,
                                [](const auto& file) { return !file.path.starts_with('/'); });
}

Manifest DependencyScanner::manifest() const {
  Manifest manifest = manifest_;
  for (const auto& [directory, names] : absent_) {
    // A directory that has changed since the start may have gained one of those names.
    std::optional<os::FileStatus> now = os::file_status(directory + '/');
    if (!now || !start_.is_after(*now)) now.emplace();
    manifest.directories.push_back(
        {base_dirs_.portable_path(directory), *now, {names.begin(), names.end()}});
  }
  for (const std::string& path : not_files_)
    manifest.not_files.push_back(base_dirs_.portable_path(path));
  return manifest;
}

}  // namespace cuweld::launcher
