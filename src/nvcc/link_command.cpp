#include "nvcc/link_command.h"

#include "nvcc/flags.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

// Without their dashes and values. A word that is meant for another tool may be among them, which
// only makes the answer more cautious.
void add_option_names(const std::vector<std::string>& words, std::vector<std::string>& names,
                      int depth) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!word.starts_with('-')) continue;
    const std::size_t dashes = word.starts_with("--") ? 2 : 1;
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(dashes, equals - dashes);
    const bool has_next = equals == std::string::npos && i + 1 < words.size();
    names.push_back(name);
    if (os::is_one_of(name, {"options-file", "optf"})) {
      for (const auto& file : os::split(has_next ? words[++i] : word.substr(equals + 1), ",")) {
        add_option_names(words_of_option_file(file, depth), names, depth + 1);
      }
    } else if (has_next && (name.starts_with('X') || name.ends_with("-options"))) {
      ++i;
    }
  }
}

bool stops_before_link(std::string_view name) {
  return os::is_one_of(name, {"c",
                              "compile",
                              "dc",
                              "device-c",
                              "dw",
                              "device-w",
                              "E",
                              "preprocess",
                              "M",
                              "MM",
                              "generate-dependencies",
                              "generate-nonsystem-dependencies",
                              "cuda",
                              "ptx",
                              "optix-ir",
                              "ltoir",
                              "h",
                              "help",
                              "V",
                              "version"}) ||
         name.starts_with("list-gpu-");
}

bool has_hidden_effect(std::string_view name) {
  return os::is_one_of(
      name, {"clean", "clean-targets", "dryrun", "keep", "keep-dir", "lib", "r", "relocatable-link",
             "run", "save-temps", "time", "v", "verbose", "objtemp", "objdir-as-tempdir",
             "fdevice-time-trace", "hls", "host-linker-script"});
}

}  // namespace

bool asks_for_link(const std::vector<std::string>& arguments) {
  if (std::ranges::any_of(arguments, [](const auto& word) { return word == "-c"; })) return false;
  std::vector<std::string> names;
  add_option_names(with_flags_of_environment(arguments), names, 0);
  const bool is_device_link = os::has(names, "dlink") || os::has(names, "device-link");
  if (std::ranges::any_of(names, stops_before_link) ||
      (!is_device_link && (os::has(names, "cubin") || os::has(names, "fatbin")))) {
    return false;
  }
  const auto hidden = std::ranges::find_if(names, has_hidden_effect);
  if (hidden != names.end()) throw UnsupportedCommand("the option -" + *hidden);
  return true;
}

}  // namespace cuweld::nvcc
