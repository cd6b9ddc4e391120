#include "project/mirror.h"

#include <array>
#include <fstream>

#include "os/interrupt.h"
#include "os/text.h"
#include "project/git_state.h"
#include "project/paths.h"

namespace cuweld::project {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_copied_file = 16 << 20;
constexpr std::uintmax_t bytes_for_any_files = 32 << 20;
constexpr std::size_t most_entries_of_a_small_folder = 1000;

fs::directory_iterator entries_of(const fs::path& folder) {
  std::error_code unreadable;
  return {folder, unreadable};
}

bool is_cmake_code(const fs::path& file) {
  return file.filename() == "CMakeLists.txt" || file.extension() == ".cmake";
}

bool holds(const fs::path& folder, const char* name) {
  std::error_code ignored;
  return fs::exists(folder / name, ignored);
}

bool is_build_folder(const fs::path& folder) {
  return holds(folder, "CMakeCache.txt") && !holds(folder, "CMakeLists.txt");
}

bool is_python_environment(const fs::path& folder) {
  return holds(folder, "pyvenv.cfg") || holds(folder, "conda-meta");
}

std::string first_bytes(const fs::path& file) {
  std::array<char, 512> bytes = {};
  std::ifstream stream(file, std::ios::binary);
  stream.read(bytes.data(), bytes.size());
  return {bytes.data(), static_cast<std::size_t>(stream.gcount())};
}

// A file that cannot be read is left out: if it matters, CMake or the compiler will name it.
void copy_with_time(const fs::path& file, const fs::path& copy) {
  std::error_code failure;
  if (fs::copy_file(file, copy, failure)) {
    fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
    fs::last_write_time(copy, fs::last_write_time(file));
  } else if (failure == std::errc::no_space_on_device) {
    throw fs::filesystem_error("cannot copy the project", file, copy, failure);
  }
}

}  // namespace

bool is_small(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  std::size_t count = 0;
  std::error_code failure;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, failure),
       end;
       !failure && entry != end; entry.increment(failure)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) bytes += entry->file_size(ignored);
    if (bytes > bytes_for_any_files || ++count > most_entries_of_a_small_folder) return false;
  }
  return !failure;
}

Mirror::Mirror(fs::path project, const fs::path& root, StandIn stand_in)
    : project_(std::move(project)), root_(fs::weakly_canonical(root)), stand_in_(stand_in) {
  // Not by make_room_for() alone: a folder on the way may be one that can be entered but not
  // listed.
  for (fs::path way; const fs::path& name : project_) {
    make_room_for(way /= name);
    if (way != project_) open_folder(way);
  }
  copy_folder(project_, copy());
  copy_surroundings();
}

void Mirror::copy_surroundings() {
  fs::path repository = project_;
  while (repository.has_relative_path() && git_folders_of(repository / ".git").empty()) {
    repository = repository.parent_path();
  }
  const bool needs_repository = stand_in_ == StandIn::nothing && repository.has_relative_path();
  for (fs::path folder = project_.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    const bool is_needed = needs_repository && is_within(folder, repository);
    if (!is_needed && (is_within(root_, folder) || !is_small(folder))) break;
    for (const fs::directory_entry& entry : entries_of(folder)) {
      if (make_room_for(entry.path())) copy_entry(entry, copy_of(entry.path()));
    }
  }
  copy_git_state(repository / ".git");
}

bool Mirror::has_copied(const fs::path& real) const {
  std::error_code missing;
  const fs::path copy = fs::canonical(copy_of(real), missing);
  return !missing && is_within(copy, root_);
}

fs::path Mirror::enter(const fs::path& folder) {
  if (make_room_for(folder) || !fs::exists(copy_of(folder))) open_folder(folder);
  return copy_of(folder);
}

bool Mirror::add(const fs::path& real) {
  if (is_within(real, root_.parent_path()) || !added_.insert(real).second) return false;
  bool is_new = false;
  fs::path way;
  for (const fs::path& name : real) {
    way /= name;
    std::error_code missing;
    const fs::file_status status = fs::symlink_status(way, missing);
    if (!fs::exists(status)) return is_new;
    if (not_copied_.contains(way)) {
      is_new = make_room_for(way);
      copy_on_the_way(way, real);
    }
    if (fs::is_symlink(status)) {
      const fs::path target = fs::weakly_canonical(real, missing);
      const bool leads_on = !missing && fs::is_symlink(copy_of(way), missing);
      return (leads_on && add(target)) || is_new;
    }
  }
  return copy_rest_of(real) || is_new;
}

void Mirror::copy_on_the_way(const fs::path& way, const fs::path& goal) {
  const bool is_whole = way == goal ? !is_within(root_, way)
                                    : stand_in_ == StandIn::nothing && is_python_environment(way);
  if (fs::is_symlink(way)) {
    copy_link(way, copy_of(way));
  } else if (fs::is_regular_file(way)) {
    copy_with_time(way, copy_of(way));
  } else if (fs::is_directory(way)) {
    is_whole ? copy_folder(way, copy_of(way)) : open_folder(way);
  }
}

bool Mirror::copy_rest_of(const fs::path& folder) {
  const bool is_around = is_within(project_, folder) || is_within(root_, folder);
  std::vector<fs::path> rest;
  for (auto next = not_copied_.lower_bound(folder);
       next != not_copied_.end() && is_within(*next, folder); ++next) {
    std::error_code ignored;
    if (!is_around || (next->parent_path() == folder && fs::is_regular_file(*next, ignored))) {
      rest.push_back(*next);
    }
  }
  for (const fs::path& path : rest) {
    make_room_for(path);
    copy_entry(fs::directory_entry(path), copy_of(path));
  }
  return !std::ranges::includes(not_copied_, rest);
}

bool Mirror::add_for_writing(const fs::path& real) {
  fs::path outermost;
  for (fs::path way = real; way.has_relative_path(); way = way.parent_path()) {
    if (not_copied_.contains(way)) outermost = way;
  }
  if (outermost.empty()) return false;
  const bool has_neighbours = !is_within(root_, outermost) && is_small(outermost) && add(outermost);
  return add(real) || has_neighbours;
}

bool Mirror::make_room_for(const fs::path& real) {
  bool was_left_out = false;
  for (fs::path way; const fs::path& name : real) {
    way /= name;
    was_left_out = not_copied_.erase(way) > 0;
    if (was_left_out && fs::is_symlink(copy_of(way))) fs::remove(copy_of(way));
    if (was_left_out && way != real) open_folder(way);
  }
  return was_left_out;
}

void Mirror::open_folder(const fs::path& folder) {
  fs::create_directories(copy_of(folder));
  for (const fs::directory_entry& entry : entries_of(folder)) {
    leave_out(entry.path(), copy_of(entry.path()));
  }
}

void Mirror::leave_out(const fs::path& real, const fs::path& copy) {
  std::error_code taken;
  if (copy != copy_of(real)) return fs::create_symlink(copy_of(real), copy, taken);
  not_copied_.insert(real);
  if (stand_in_ == StandIn::link) fs::create_symlink(real, copy, taken);
}

void Mirror::copy_folder(const fs::path& folder, const fs::path& copy) {
  if (os::interrupted()) throw os::Interrupted();
  if (copy == copy_of(folder) && is_git_folder(folder)) return copy_git_state(folder);
  fs::create_directories(copy);
  for (const fs::directory_entry& entry : entries_of(folder)) {
    copy_entry(entry, copy / entry.path().filename());
  }
}

void Mirror::copy_entry(const fs::directory_entry& entry, const fs::path& copy) {
  const fs::path& path = entry.path();
  if (os::is_one_of(path.filename().string(), {"CMakeCache.txt", "CMakeFiles"})) return;
  if (path.filename() == ".git" && !git_folders_of(path).empty()) {
    copy_git_state(path);
    std::error_code taken;
    if (copy != copy_of(path)) fs::create_symlink(copy_of(path), copy, taken);
  } else if (entry.is_symlink()) {
    copy_link(path, copy);
  } else if (entry.is_regular_file()) {
    if (is_big_data(entry)) return leave_out(path, copy);
    copied_bytes_ += entry.file_size();
    copy_with_time(path, copy);
  } else if (entry.is_directory() && !is_within(root_, path)) {
    if (!is_build_folder(path)) {
      is_python_environment(path) ? leave_out(path, copy) : copy_folder(path, copy);
    } else if (!is_within(path, project_)) {
      leave_out(path, copy);
    }
  }
}

// CMake code that a link brings in is copied to the link's place, where an edit can be tried.
void Mirror::copy_link(const fs::path& link, const fs::path& copy) {
  std::error_code failure;
  const fs::path target =
      fs::weakly_canonical(link.parent_path() / fs::read_symlink(link), failure);
  if (failure) return;
  const bool is_outside = !is_within(target, project_) && !is_within(project_, target);
  const bool brings_code =
      fs::is_directory(target, failure)
          ? std::ranges::any_of(entries_of(target), is_cmake_code)
          : fs::is_regular_file(target, failure) && !is_big_data(fs::directory_entry(target));
  if (is_outside && brings_code && is_within(link, project_)) {
    return copy_entry(fs::directory_entry(target), copy);
  }
  fs::create_symlink(copy_of(target), copy, failure);
}

void Mirror::copy_git_state(const fs::path& dot_git) {
  std::vector<fs::path> parts = git_folders_of(dot_git);
  if (!parts.empty() && parts.back() != dot_git) parts.push_back(dot_git);
  for (const fs::path& part : parts) {
    if (std::ranges::any_of(git_files_, [&](auto& done) { return is_within(part, done); }))
      continue;
    git_files_.insert(part);
    make_room_for(part);
    std::erase_if(not_copied_, [&](const fs::path& path) { return is_within(path, part); });
    fs::create_directories(copy_of(part).parent_path());
    std::error_code taken;
    if (part == dot_git && fs::is_symlink(part) && fs::is_directory(part)) {
      fs::create_symlink(copy_of(parts.front()), copy_of(part), taken);
    } else {
      copy_git_files(part, root_);
    }
  }
}

// Many files of medium size are big data too. With no link in its place, a library is needed.
bool Mirror::is_big_data(const fs::directory_entry& file) const {
  const bool is_large = file.file_size() > largest_copied_file;
  if (!is_large && copied_bytes_ < bytes_for_any_files) return false;
  const std::string start = first_bytes(file.path());
  if (os::starts_with_one_of(start, {"\177ELF", "!<arch>"})) return stand_in_ == StandIn::link;
  return is_large || start.find('\0') != std::string::npos;
}

}  // namespace cuweld::project
