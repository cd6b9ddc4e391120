#include "migrate/proof/harmless.h"

#include "os/text.h"

namespace cuweld::migrate {
namespace {

bool is(const Difference& difference, Aspect aspect) { return difference.key.aspect == aspect; }
bool is_gained(const Difference& difference) { return difference.before.empty(); }
bool is_lost(const Difference& difference) { return difference.after.empty(); }

bool is_unread_macro(const Difference& difference, Circumstances& circumstances) {
  const std::string& macro = difference.key.name;
  return is(difference, Aspect::definition) && macro.ends_with("_EXPORTS") &&
         !circumstances.sources_mention(macro);
}

bool finds_same_headers(const Difference& difference, Circumstances& circumstances) {
  if (!is(difference, Aspect::include_folders)) return false;
  const std::vector<std::string> before = os::split(difference.before, "\n");
  const std::vector<std::string> after = os::split(difference.after, "\n");
  const auto is_of_another_toolkit = [&](const std::string& folder) {
    return os::has(before, folder) != os::has(after, folder) && is_toolkit_folder(folder) &&
           !circumstances.toolkit.lies_in(folder);
  };
  return std::ranges::none_of(before, is_of_another_toolkit) &&
         std::ranges::none_of(after, is_of_another_toolkit) &&
         circumstances.include_orders.find_the_same_headers(before, after);
}

bool is_about_debugging(const Difference& difference, Circumstances&) {
  return is(difference, Aspect::debug_information);
}

bool is_about_warnings(const Difference& difference, Circumstances&) {
  return is(difference, Aspect::warning);
}

// CMake gives -fPIE only to the objects of a program.
bool gains_position_independence(const Difference& difference, Circumstances&) {
  return is(difference, Aspect::position_independence) &&
         os::is_one_of(difference.after, {"-fPIC", "-fPIE"});
}

bool is_default_of_cxx(const Difference& difference, Circumstances& circumstances) {
  return is(difference, Aspect::option) && is_gained(difference) &&
         (difference.after == "-fexceptions" ||
          (difference.after == "-pthread" && !circumstances.sources_mention("_REENTRANT")));
}

// Whether the library that a link ends up with is a file from outside FindCUDA's toolkit.
bool is_foreign_file(const std::string& library, const Circumstances& circumstances) {
  return library.starts_with('/') &&
         !circumstances.toolkit.lies_in(std::filesystem::path(library).parent_path());
}

bool is_part_of_runtime(const Difference& difference, Circumstances& circumstances) {
  const std::string& name = difference.key.name;
  if (is(difference, Aspect::link_option)) return name == "-pthread";
  if (is(difference, Aspect::needed_library)) {
    // Before glibc 2.34, a program that loses libpthread links, and then cannot start threads.
    return is_runtime_dependency(library_name(name)) &&
           (is_gained(difference) || library_name(name) != "pthread");
  }
  return is(difference, Aspect::library) &&
         (is_runtime_dependency(name) ||
          (name == "cudadevrt" && !is_foreign_file(difference.after, circumstances)));
}

// The binaries show what came of it. None may start to need the driver or another runtime.
bool is_toolkit_dependency(const Difference& difference, Circumstances& circumstances) {
  if (!is_gained(difference)) return false;
  if (is(difference, Aspect::library)) {
    return is_toolkit_library(difference.key.name) &&
           (difference.key.name == "cuda" || !is_foreign_file(difference.after, circumstances));
  }
  if (is(difference, Aspect::runtime)) return difference.after == "static";
  const std::string name = library_name(difference.key.name);
  return is(difference, Aspect::needed_library) && is_toolkit_library(name) &&
         !name.starts_with("cuda");
}

bool is_toolkit_search_folder(const Difference& difference, Circumstances& circumstances) {
  const std::string& folder = difference.key.name;
  const bool is_run_path =
      is(difference, Aspect::run_path) && is_gained(difference) && !folder.ends_with("/stubs");
  return (is_run_path || is(difference, Aspect::library_folder)) &&
         circumstances.toolkit.lies_in(folder);
}

bool is_library_by_path(const Difference& difference, Circumstances& circumstances) {
  const std::string& library = difference.key.name;
  const bool may_be_the_systems = !is_toolkit_library(library) || library == "cuda";
  const auto is_name_of = [&](const std::string& name, const std::string& file) {
    return name.starts_with("-l") &&
           ((may_be_the_systems && os::starts_with_one_of(file, {"/usr/lib", "/lib"})) ||
            !is_foreign_file(file, circumstances));
  };
  return is(difference, Aspect::library) && !is_gained(difference) && !is_lost(difference) &&
         (is_name_of(difference.before, difference.after) ||
          is_name_of(difference.after, difference.before));
}

// -Ofast links code that has the whole process flush denormal numbers to zero.
bool is_idle_link_option(const Difference& difference, Circumstances&) {
  const std::string& option = difference.key.name;
  return is(difference, Aspect::link_option) && !option.starts_with("-Wl,") && option != "-Ofast" &&
         os::starts_with_one_of(option, {"-D", "-I", "-O", "-W", "-g", "-std=", "-fPIC"});
}

// Any device code that it loses is a difference of its own.
bool is_further_device_link(const Difference& difference, Circumstances&) {
  return is(difference, Aspect::device_link) && is_gained(difference);
}

// The code that goes into the link is compared by itself.
bool is_kept_by_device_link(const Difference& difference, Circumstances&) {
  return is(difference, Aspect::device_code) && is_gained(difference) &&
         os::contains(difference.key.name, " in linked ");
}

bool is_dirty_mark(const Difference& difference, Circumstances&) {
  const bool is_of_project = difference.target.empty() && difference.source.empty();
  return (is(difference, Aspect::definition) || is_of_project) &&
         os::replace_all(difference.after, "-dirty", "") == difference.before;
}

}  // namespace

const std::vector<Excuse>& excuses() {
  static const std::vector<Excuse> all = {
      {"unread-macro", "a library's export macro, which no source mentions", is_unread_macro},
      {"same-headers", "the include folders differ, but lead to the same headers",
       finds_same_headers},
      {"debug-information", "the host code's debug information differs, and not the code",
       is_about_debugging},
      {"warnings", "other warnings are asked for", is_about_warnings},
      {"position-independent", "host code is position-independent afterwards",
       gains_position_independence},
      {"host-default", "a library's flag now reaches CUDA files, where it is the default anyway",
       is_default_of_cxx},
      {"runtime-parts", "CMake lists the libraries behind the CUDA runtime in its own way",
       is_part_of_runtime},
      {"toolkit-dependency", "CMake names a further library of the toolkit", is_toolkit_dependency},
      {"toolkit-folder", "the linker is told of the toolkit's folders", is_toolkit_search_folder},
      {"library-by-path", "one library, by its name and by its path", is_library_by_path},
      {"idle-link-option", "a compiler's option that does nothing in a link", is_idle_link_option},
      {"further-device-link", "CMake adds a device link, which loses no device code",
       is_further_device_link},
      {"kept-by-device-link", "CMake's device link keeps code that FindCUDA's dropped as unused",
       is_kept_by_device_link},
      {"edited-checkout", "Git reports that the checkout has been edited", is_dirty_mark},
  };
  return all;
}

const Excuse* excuse_for(const Difference& difference, Circumstances& circumstances) {
  for (const Excuse& excuse : excuses()) {
    if (excuse.applies(difference, circumstances)) return &excuse;
  }
  return nullptr;
}

}  // namespace cuweld::migrate
