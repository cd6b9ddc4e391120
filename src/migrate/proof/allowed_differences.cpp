#include "migrate/proof/allowed_differences.h"

#include "migrate/containers.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

using Kind = SettingKind;

bool is_unread_export_macro(const Difference& change, ProjectFacts& facts) {
  return change.is(Kind::definition) && change.key.name.ends_with("_EXPORTS") &&
         !facts.sources.mentions(change.key.name);
}

bool leads_to_same_headers(const Difference& change, ProjectFacts& facts) {
  if (!change.is(Kind::include_path)) return false;
  const std::vector<std::string> before = os::split(change.before, "\n");
  const std::vector<std::string> after = os::split(change.after, "\n");
  const auto switches_toolkit = [&](const std::string& directory) {
    return os::has(before, directory) != os::has(after, directory) &&
           is_toolkit_directory(directory) && !facts.toolkit.is_in(directory);
  };
  return std::ranges::none_of(concat({before, after}), switches_toolkit) &&
         facts.sources.finds_same_headers(before, after);
}

template <Kind kind>
bool is_any(const Difference& change, ProjectFacts&) {
  return change.is(kind);
}

// CMake gives -fPIE only to the objects of an executable.
bool gains_position_independence(const Difference& change, ProjectFacts&) {
  return change.is(Kind::position_independence) && os::is_one_of(change.after, {"-fPIC", "-fPIE"});
}

bool gains_host_default(const Difference& change, ProjectFacts& facts) {
  return change.is(Kind::option) && change.is_new() &&
         (change.after == "-fexceptions" ||
          (change.after == "-pthread" && !facts.sources.mentions("_REENTRANT")));
}

bool is_file_outside_toolkit(const std::filesystem::path& library, const ProjectFacts& facts) {
  return library.is_absolute() && !facts.toolkit.is_in(library.parent_path());
}

bool is_part_of_runtime(const Difference& change, ProjectFacts& facts) {
  const std::string& name = change.key.name;
  if (change.is(Kind::link_option)) return name == "-pthread";
  if (change.is(Kind::needed_library)) {
    // Before glibc 2.34, a program without libpthread links, but then cannot start threads.
    return is_runtime_dependency(library_name(name)) &&
           (change.is_new() || library_name(name) != "pthread");
  }
  return change.is(Kind::library) &&
         (is_runtime_dependency(name) ||
          (name == "cudadevrt" && !is_file_outside_toolkit(change.after, facts)));
}

// A link may gain any of them, but the binary must not start to need the driver or another runtime.
bool gains_toolkit_library(const Difference& change, ProjectFacts& facts) {
  if (!change.is_new()) return false;
  if (change.is(Kind::library)) {
    return is_toolkit_library(change.key.name) &&
           (change.key.name == "cuda" || !is_file_outside_toolkit(change.after, facts));
  }
  if (change.is(Kind::runtime)) return change.after == "static";
  const std::string name = library_name(change.key.name);
  return change.is(Kind::needed_library) && is_toolkit_library(name) && !name.starts_with("cuda");
}

bool is_toolkit_search_path(const Difference& change, ProjectFacts& facts) {
  const std::string& directory = change.key.name;
  const bool is_run_path =
      change.is(Kind::run_path) && change.is_new() && !directory.ends_with("/stubs");
  return (is_run_path || change.is(Kind::library_directory)) && facts.toolkit.is_in(directory);
}

bool is_library_by_path(const Difference& change, ProjectFacts& facts) {
  const bool may_be_in_system = !is_toolkit_library(change.key.name) || change.key.name == "cuda";
  const auto resolves_to = [&](const std::string& option, const std::string& file) {
    return option.starts_with("-l") && !file.empty() &&
           ((may_be_in_system && os::starts_with_one_of(file, {"/usr/lib", "/lib"})) ||
            !is_file_outside_toolkit(file, facts));
  };
  return change.is(Kind::library) &&
         (resolves_to(change.before, change.after) || resolves_to(change.after, change.before));
}

// -Ofast does matter: it links in code that makes the whole process flush denormals to zero.
bool is_ignored_by_linker(const Difference& change, ProjectFacts&) {
  const std::string& option = change.key.name;
  return change.is(Kind::link_option) && !option.starts_with("-Wl,") && option != "-Ofast" &&
         os::starts_with_one_of(option, {"-D", "-I", "-O", "-W", "-g", "-std=", "-fPIC"});
}

// If the new link drops any device code, that is a separate difference.
bool gains_device_link(const Difference& change, ProjectFacts&) {
  return change.is(Kind::device_link) && change.is_new();
}

// The code that goes into the link is compared separately.
bool is_kept_by_device_link(const Difference& change, ProjectFacts&) {
  return change.is(Kind::device_code) && change.is_new() &&
         os::contains(change.key.name, " in linked ");
}

bool gains_dirty_suffix(const Difference& change, ProjectFacts&) {
  return (change.is(Kind::definition) || (change.target.empty() && change.source.empty())) &&
         os::replace_all(change.after, "-dirty", "") == change.before;
}

}  // namespace

const std::vector<AllowedDifference>& allowed_differences() {
  static const std::vector<AllowedDifference> all = {
      {"unread-macro", "no source uses this export macro", is_unread_export_macro},
      {"same-headers", "the include paths differ, but lead to the same headers",
       leads_to_same_headers},
      {"debug-information", "only the debug information of host code differs",
       is_any<Kind::debug_information>},
      {"warnings", "different warnings are enabled", is_any<Kind::warning>},
      {"position-independent", "host code is now position-independent",
       gains_position_independence},
      {"host-default", "a library's flag now reaches CUDA files, where it is the default anyway",
       gains_host_default},
      {"runtime-parts", "CMake lists the CUDA runtime's dependencies differently",
       is_part_of_runtime},
      {"toolkit-dependency", "CMake links another library of the toolkit", gains_toolkit_library},
      {"toolkit-folder", "the linker is given the toolkit's directories", is_toolkit_search_path},
      {"library-by-path", "the same library is linked by name or by path", is_library_by_path},
      {"idle-link-option", "this compile option has no effect on a link", is_ignored_by_linker},
      {"further-device-link", "CMake adds a device link, which loses no device code",
       gains_device_link},
      {"kept-by-device-link", "CMake's device link keeps code that FindCUDA's dropped as unused",
       is_kept_by_device_link},
      {"edited-checkout", "Git reports that the checkout has been edited", gains_dirty_suffix},
  };
  return all;
}

std::vector<Difference> mark_allowed(std::vector<Difference> differences, ProjectFacts& facts) {
  for (Difference& difference : differences) {
    const auto rule = std::ranges::find_if(
        allowed_differences(), [&](const auto& each) { return each.applies(difference, facts); });
    if (rule != allowed_differences().end()) difference.allowed_by = rule->name;
  }
  return differences;
}

}  // namespace cuweld::migrate
