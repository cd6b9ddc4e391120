#include "nvcc/nvlink_command.h"

#include "nvcc/tool_options.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

// libnvvm takes LLVM's options, of which some name files. A switch or a number names none.
bool is_switch_or_number(std::string_view option) {
  const std::size_t equals = std::min(option.find('='), option.size());
  const std::string_view value = option.substr(std::min(equals + 1, option.size()));
  return option.starts_with('-') && (value.find_first_not_of("0123456789") == std::string::npos ||
                                     os::is_one_of(value, {"true", "false", "min", "mid", "max"}));
}

void require_cacheable_in_link(const Option& option) {
  if (!option.spec || option.lacks_value) {
    throw UnsupportedCommand("nvlink's option " + option.spelling());
  }
  if (option.name == "Xptxas") require_cacheable_device_options(option.value, "nvlink's -Xptxas");
  if (option.name != "Xnvvm") return;
  for (const std::string& item : os::split(option.value, ", \"")) {
    if (is_switch_or_number(item)) continue;
    throw UnsupportedCommand("the option " + Option{.word = item}.spelling() + " in -Xnvvm");
  }
}

// The items of every -l, or of every -L.
std::vector<std::string> list_items(const CommandLine& line, std::string_view name) {
  std::vector<std::string> items;
  for (const std::string& list : line.values(name)) {
    if (list.find_first_of("\"\\[]") != std::string::npos) {
      throw UnsupportedCommand("a quoted list for nvlink's --" + std::string(name));
    }
    std::ranges::move(os::split(list, ","), std::back_inserter(items));
  }
  return items;
}

void append_words(std::vector<std::string>& words, const Option& option) {
  std::ranges::move(option.words(), std::back_inserter(words));
}

}  // namespace

NvlinkCommand::NvlinkCommand(std::vector<std::string> command)
    : words(std::move(command)), line_({words.begin() + 1, words.end()}, Tool::nvlink) {
  for (const Option& option : line_.options()) {
    if (option.is_input()) {
      files.push_back(option.word);
      continue;
    }
    require_cacheable_in_link(option);
    const Caching caching = option.spec->caching;
    if (caching != Caching::place) append_words(options, option);
    if (caching == Caching::target) append_words(target_options, option);
    if (caching == Caching::whole && option_against_splitting.empty()) {
      option_against_splitting = option.spelling();
    }
  }
  architecture = line_.last("arch").value_or("");
  output = line_.last("output-file").value_or("");
  registrations = line_.last("register-link-binaries").value_or("");
  nvvm_directory = line_.last("nvvmpath").value_or("");
  libraries = list_items(line_, "library");
  library_directories = list_items(line_, "library-path");
}

std::vector<std::string> NvlinkCommand::options_for_batch() const {
  std::vector<std::string> kept;
  for (const Option& option : line_.options()) {
    if (option.is_input() || option.spec->caching == Caching::place) continue;
    if (!os::is_one_of(option.name, {"ignore-host-info", "disable-warnings"})) {
      append_words(kept, option);
    }
  }
  return kept;
}

}  // namespace cuweld::nvcc
