#include "launcher/keys/tool_hash.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "binary/elf.h"
#include "os/environment.h"
#include "os/file_status.h"
#include "os/mapped_file.h"
#include "os/process.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// What `examine` says of a file, or said when the file had the same status.
template <typename Answer, typename Examine>
std::optional<Answer> remembered(std::string_view question, const std::string& path,
                                 const cache::Store* store, const Examine& examine) {
  const std::optional<os::FileStatus> status = os::file_status(path);
  if (!status || status->kind != os::FileStatus::Kind::file) return std::nullopt;
  const cache::Key key = cache::key_of(question, path, *status);
  if (const auto known = store ? store->find<Answer>(key) : std::nullopt) return known;

  // Within one tick of the clock, a second change would leave the status as it is.
  const os::Timestamp start;
  if (!start.is_well_after(*status)) start.await_next_tick();
  const std::optional<Answer> answer = examine();
  if (!answer || os::file_status(path) != status) return std::nullopt;
  if (store && start.is_after(*status)) {
    store->put(key, *answer);
  }
  return answer;
}

// One missing directory stands for all the paths that the loader tried below it.
std::string outermost_missing(std::filesystem::path path) {
  while (path.has_parent_path() && !os::file_status(path.parent_path())) path = path.parent_path();
  return path;
}

bool is_dynamic(const std::string& program) {
  const os::MappedFile file(program);
  return binary::Elf::matches(file.bytes()) && binary::Elf(file.bytes()).find(".interp") != nullptr;
}

// With these variables the loader prints its search, as for ldd, and does not start the program.
std::optional<LoadedLibraries> ask_loader(const std::string& program,
                                          const std::string& library_path,
                                          const cache::Store* store) {
  if (!is_dynamic(program)) return LoadedLibraries();
  const os::Outcome answer = os::run({.arguments = {program},
                                      .environment = {{"LD_TRACE_LOADED_OBJECTS", "1"},
                                                      {"LD_DEBUG", "libs"},
                                                      {"LD_LIBRARY_PATH", library_path}}});
  if (!answer.succeeded() || os::contains(answer.output, "=> not found")) return std::nullopt;

  constexpr std::string_view tried = "trying file=";
  std::set<std::string> paths = {"/etc/ld.so.cache", "/etc/ld.so.preload"};
  std::vector<std::string> libraries;
  for (std::string_view rest = answer.output; !rest.empty();) {
    std::string_view line = os::take_line(rest);
    if (const std::size_t at = line.find(tried); at != std::string_view::npos) {
      paths.insert(outermost_missing(line.substr(at + tried.size())));
    } else if (line.starts_with('\t') && !line.starts_with("\tlinux-vdso")) {
      // name => /path (0x1234), or the path alone.
      line = line.substr(1, line.rfind(" (0x") - 1);
      const std::size_t arrow = line.find(" => ");
      libraries.emplace_back(arrow == std::string_view::npos ? line : line.substr(arrow + 4));
    }
  }
  paths.insert(libraries.begin(), libraries.end());

  LoadedLibraries loaded;
  for (const std::string& path : paths)
    loaded.searched.push_back({path, os::file_status(path).value_or(os::FileStatus())});
  for (const std::string& library : libraries) {
    const std::optional<os::Digest> content = hash_of_tool(library, store);
    if (!content) return std::nullopt;
    loaded.content = cache::key_of(loaded.content, *content);
  }
  return loaded;
}

}  // namespace

std::optional<os::Digest> hash_of_tool(const std::string& path, const cache::Store* store) {
  return remembered<os::Digest>("tool", path, store, [&] { return os::hash_of_file(path); });
}

std::optional<LoadedLibraries> loaded_libraries(const std::string& program,
                                                const std::string& library_path,
                                                const cache::Store* store) {
  const std::optional<os::FileStatus> status = os::file_status(program);
  if (!status) return std::nullopt;
  const cache::Key key = cache::key_of("loaded libraries", program, *status, library_path,
                                       os::environment("LD_PRELOAD").value_or(""));
  std::optional<LoadedLibraries> loaded = store ? store->find<LoadedLibraries>(key) : std::nullopt;
  if (loaded && std::ranges::all_of(loaded->searched, &PathStatus::is_current)) return loaded;

  loaded = ask_loader(program, library_path, store);
  if (!loaded) return std::nullopt;
  if (store) store->put(key, *loaded);
  return loaded;
}

bool is_genuine(const std::string& path, std::string_view signature, const cache::Store* store) {
  const auto has_signature = [&] {
    if (!std::ifstream(path)) return false;  // A site may let its users only run it.
    const os::MappedFile file(path);
    return binary::Elf::matches(file.bytes()) &&
           os::find(file.bytes(), signature) != std::string_view::npos;
  };
  return remembered<bool>(signature, path, store, has_signature).value_or(false);
}

}  // namespace cuweld::launcher
