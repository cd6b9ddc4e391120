#include "launcher/compile/survey.h"

#include <filesystem>

#include "launcher/tool_identity.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

std::string folder_of(const std::string& file) {
  const std::size_t slash = file.rfind('/');
  return slash == std::string::npos ? "." : file.substr(0, slash);
}

auto identity_of(const os::FileStatus& stamp) {
  return std::tuple(stamp.identity, stamp.size, stamp.changed);
}

}  // namespace

// Every name by which a search could have come to the files.
std::set<std::string_view> Survey::possible_names(const std::vector<std::string>& files,
                                                  const SearchPath& path) {
  std::set<std::string_view> names;
  const auto add_below = [&](const std::string& folder) {
    const std::string prefix = folder.ends_with('/') ? folder : folder + '/';
    bool has_any = false;
    for (const std::string_view file : files) {
      if (!file.starts_with(prefix)) continue;
      names.insert(file.substr(prefix.size()));
      has_any = true;
    }
    return has_any;
  };
  for (const auto* folders : {&path.quoted, &path.angled}) {
    for (const std::string& folder : *folders) {
      add_below(folder);
      std::error_code missing;
      const std::string real = std::filesystem::canonical(folder, missing);
      if (!missing && real != folder && add_below(real)) {
        evidence_.aliases.push_back({roots_.portable_path(folder), roots_.portable_path(real)});
      }
    }
  }
  return names;
}

void Survey::add_twins(const SearchPath& path) {
  for (const std::string& twin : path.twins) {
    for (const auto* folders : {&path.quoted, &path.angled}) {
      for (const std::string& folder : *folders) {
        if (folder == twin || !stamp(twin) || stamp(folder) != stamp(twin)) continue;
        evidence_.aliases.push_back({roots_.portable_path(twin), roots_.portable_path(folder)});
      }
    }
  }
}

const std::optional<os::FileStatus>& Survey::stamp(const std::string& path) {
  const auto [entry, is_new] = stamps_.try_emplace(path);
  if (is_new) entry->second = os::file_status(path);
  return entry->second;
}

// One missing folder stands for all the names below it.
std::optional<std::string> Survey::look_in(std::string folder, std::string_view name) {
  for (;;) {
    const std::size_t slash = name.find('/');
    const std::string_view part = name.substr(0, slash);
    std::string path = (folder + '/').append(part);
    const std::optional<os::FileStatus>& found = stamp(path);
    if (!found) {
      if (lacking_[folder].emplace(part).second && os::is_link(path)) not_files_.insert(path);
      return std::nullopt;
    }
    const bool is_folder = found->kind == os::FileStatus::Kind::folder;
    const bool is_last = slash == std::string_view::npos;
    if (is_last && !is_folder) return path;
    if (is_last || !is_folder) {
      not_files_.insert(folder.append("/").append(name));
      return std::nullopt;
    }
    folder = std::move(path);
    name.remove_prefix(slash + 1);
  }
}

std::string Survey::find_tool(const std::string& name, std::string_view search_path) {
  std::optional<std::string> found;
  if (os::contains(name, "/")) found = name;
  // nvcc puts folders of its own before the user's.
  const std::string users = os::environment("PATH").value_or("");
  if (!search_path.ends_with(users))
    throw nvcc::UnsupportedCommand("a toolkit that sets its own PATH");
  search_path.remove_suffix(users.size());
  for (const std::string& folder : os::split(search_path, ":")) {
    if (!found) found = look_in(folder, name);
  }
  const bool is_users = !found;
  if (is_users) found = os::find_program(name);
  if (!found) throw nvcc::UnsupportedCommand("a tool that is missing");
  if (is_users && std::ranges::count(evidence_.programs, name, &Evidence::Program::name) == 0) {
    evidence_.programs.push_back({name, roots_.portable_path(*found)});
  }
  add_tool(*found);
  programs_.insert(*found);
  return *found;
}

void Survey::add_tool(const std::string& path) {
  const std::string portable = roots_.portable_path(path);
  if (std::ranges::count(evidence_.tools, portable, &Evidence::File::path) > 0) return;
  if (const auto& found = stamp(path)) {
    evidence_.tools.push_back({portable, *found});
  } else {
    not_files_.insert(path);
  }
}

void Survey::add_sought(const std::string& path) {
  look_in(folder_of(path), std::string_view(path).substr(path.rfind('/') + 1));
}

void Survey::add_shelf(const std::string& folder) {
  const std::vector<std::string> names = names_in(folder);
  for (const std::string& name : names) {
    add_tool(std::filesystem::path(folder) / name / "crtbegin.o");
  }
  is_settled_ &= start_.is_after(stamp(folder).value_or(os::FileStatus()));
  evidence_.listings.push_back({roots_.portable_path(folder), names});
}

void Survey::identify_tools(const std::string& library_path, const cache::Store* store) {
  evidence_.library_path = roots_.portable_text(library_path);
  for (Evidence::File& tool : evidence_.tools) {
    const std::string path = roots_.local_path(tool.path);
    const std::optional<os::Digest> content = tool_identity(path, store);
    if (!content) throw nvcc::UnsupportedCommand("a tool that cannot be read");
    is_settled_ &= start_.is_after(tool.stamp) && os::file_status(path) == tool.stamp;
    tool.content = *content;
    if (!programs_.contains(path)) continue;
    const std::optional<os::Digest> libraries = libraries_identity(path, library_path, store);
    if (!libraries) throw nvcc::UnsupportedCommand("a tool whose libraries cannot be read");
    evidence_.libraries.push_back({tool.path, *libraries});
  }
}

cache::Key Survey::contents_of(const std::vector<std::string>& tools) const {
  std::vector<os::Digest> contents;
  for (const std::string& path : tools) {
    const std::string portable = roots_.portable_path(path);
    const auto tool = std::ranges::find(evidence_.tools, portable, &Evidence::File::path);
    contents.push_back(tool == evidence_.tools.end() ? os::Digest() : tool->content);
    for (const auto& [program, libraries] : evidence_.libraries) {
      if (program == portable) contents.push_back(libraries);
    }
  }
  return cache::key_of(contents);
}

bool Survey::find_in(const std::string& folder, std::string_view name) {
  std::optional<std::string> file = look_in(folder, name);
  if (file) found_.insert(std::move(*file));
  return file.has_value();
}

void Survey::search(const Mention& mention, const std::string& own_folder, const SearchPath& path) {
  if (mention.name.starts_with('/')) {
    named_roots_ |= roots_.anchors_in(mention.name);
    find_in("", mention.name.substr(1));
    return;
  }
  // Where a search for the next header would start is not known, so it takes in every folder.
  const auto ends_in = [&](const std::string& folder) {
    return find_in(folder, mention.name) && !mention.is_next;
  };
  if (mention.is_quoted && ends_in(own_folder)) return;
  const char kind = mention.is_next ? '+' : mention.is_quoted ? '"' : '<';
  if (!searched_.insert(kind + std::string(mention.name)).second) return;
  if (kind != '<' && std::ranges::any_of(path.quoted, ends_in)) return;
  static_cast<void>(std::ranges::any_of(path.angled, ends_in));
}

std::optional<std::string> Survey::read(const std::string& file) {
  std::optional<std::string> text = os::try_read(file);
  const std::optional<os::FileStatus> after = os::file_status(file);
  if (!text || !after || !start_.is_after(*after) || after != stamp(file)) {
    is_settled_ = false;
    return std::nullopt;
  }
  contents_[identity_of(*after)] = os::hash(*text);
  return text;
}

// Returns whether the text also includes something that it does not name.
bool Survey::follow(std::string_view text, const std::string& folder, const SearchPath& path) {
  const std::string joined = with_lines_joined(text);
  const Mentions mentions = find_mentions(joined);
  is_predictable_ &= !mentions.is_unpredictable;
  for (const Mention& mention : mentions.headers) search(mention, folder, path);
  return mentions.includes_by_macro;
}

void Survey::add_named_file(const std::string& path) {
  named_roots_ |= roots_.anchors_in(path);
  const std::optional<os::FileStatus>& found = stamp(path);
  if (!found) {
    not_files_.insert(path);
  } else if (found->kind == os::FileStatus::Kind::file) {
    found_.insert(path);
  }
}

void Survey::check_against(const std::vector<std::string>& reported) {
  is_predictable_ &= std::ranges::all_of(reported, [&](const std::string& file) {
    return stamp(file) && contents_.contains(identity_of(*stamp(file)));
  });
}

void Survey::add_sources(const std::vector<std::string>& files, const SearchPath& search_path,
                         std::string_view preamble) {
  add_twins(search_path);
  follow(preamble, ".", search_path);
  std::set<std::string> with_macros;
  for (const std::string& file : files) {
    const std::optional<std::string> text = read(file);
    if (text && follow(*text, folder_of(file), search_path)) with_macros.insert(folder_of(file));
  }
  for (const std::string_view name : possible_names(files, search_path)) {
    search({name}, "", search_path);
    for (const std::string& folder : with_macros) search({name, true}, folder, search_path);
  }

  // A file counts by the path of its search, which a link may later lead elsewhere. One that was
  // found and not read counts too: it may be a twin that `#pragma once` passed over.
  std::set<decltype(identity_of({}))> reached;
  for (const std::string& file : found_) reached.insert(identity_of(*stamp(file)));
  for (const std::string& file : files) {
    if (stamp(file) && !reached.contains(identity_of(*stamp(file)))) found_.insert(file);
  }
  found_.insert(files.at(0));
  for (const std::string& file : found_) {
    const os::FileStatus now = stamp(file).value_or(os::FileStatus());
    if (!contents_.contains(identity_of(now))) read(file);
    evidence_.files.push_back({roots_.portable_path(file), now, contents_[identity_of(now)]});
  }
  // The project's own come first, as they are the ones that change.
  std::ranges::stable_partition(evidence_.files,
                                [](const auto& file) { return !file.path.starts_with('/'); });
}

Evidence Survey::evidence() const {
  Evidence evidence = evidence_;
  for (const auto& [folder, names] : lacking_) {
    // A folder that has changed since the start cannot vouch for what it lacked.
    std::optional<os::FileStatus> now = os::file_status(folder + '/');
    if (!now || !start_.is_after(*now)) now.emplace();
    evidence.folders.push_back({roots_.portable_path(folder), *now, {names.begin(), names.end()}});
  }
  for (const std::string& path : not_files_)
    evidence.not_files.push_back(roots_.portable_path(path));
  return evidence;
}

}  // namespace cuweld::launcher
