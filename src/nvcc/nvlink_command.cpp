#include "nvcc/nvlink_command.h"

#include <array>

#include "nvcc/tool_options.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

enum class Effect {
  per_kernel,  // The same, however the kernels are shared out among links.
  target,      // Likewise, and every run of nvlink needs it.
  whole,
  place,  // Its value is a file or a folder.
};

struct NvlinkOption {
  std::string_view name;
  std::string_view short_name;
  Effect effect = Effect::per_kernel;
  bool takes_value = false;
};

// Those that read or write no further file.
constexpr auto nvlink_options = std::to_array<NvlinkOption>({
    {"arch", "arch", Effect::target, true},
    {"cpu-arch", "cpu-arch", Effect::target, true},
    {"debug", "g", Effect::whole},
    {"device-stack-protector", "device-stack-protector", Effect::whole},
    {"disable-infos", "disable-infos"},
    {"disable-warnings", "w"},
    {"dlto", "dlto"},
    {"dump-callgraph", "dump-callgraph", Effect::whole},
    {"dump-callgraph-no-demangle", "dump-callgraph-no-demangle", Effect::whole},
    {"extra-warnings", "extrawarn", Effect::whole},
    {"host-ccbin", "host-ccbin", Effect::place, true},
    {"ignore-host-info", "ignore-host-info"},
    {"keep-system-libraries", "keep-system-libraries", Effect::whole},
    {"kernels-used", "kernels-used", Effect::whole, true},
    {"library", "l", Effect::place, true},
    {"library-path", "L", Effect::place, true},
    {"link-time-opt", "lto"},
    {"m64", "m64", Effect::target},
    {"machine", "m", Effect::target, true},
    {"maxrregcount", "maxrregcount", Effect::per_kernel, true},
    {"nvvmpath", "nvvmpath", Effect::place, true},
    {"Ofast-compile", "Ofc", Effect::per_kernel, true},
    {"output-file", "o", Effect::place, true},
    {"preserve-relocs", "preserve-relocs", Effect::whole},
    {"register-link-binaries", "register-link-binaries", Effect::place, true},
    {"report-arch", "report-arch", Effect::target},
    {"shared", "shared"},
    {"split-compile", "split-compile", Effect::per_kernel, true},
    {"split-compile-extended", "split-compile-extended", Effect::whole, true},
    {"suppress-arch-warning", "suppress-arch-warning", Effect::whole},
    {"suppress-debug-info", "suppress-debug-info", Effect::whole},
    {"suppress-stack-size-warning", "suppress-stack-size-warning"},
    {"use-host-info", "use-host-info", Effect::whole},
    {"variables-used", "variables-used", Effect::whole, true},
    {"verbose", "v", Effect::whole},
    {"warning-as-error", "Werror"},
    {"Xnvvm", "Xnvvm", Effect::per_kernel, true},
    {"Xptxas", "Xptxas", Effect::per_kernel, true},
});

struct NvlinkWord {
  const NvlinkOption* option = nullptr;
  std::optional<std::string> value;
};

NvlinkWord read_nvlink_option(const std::string& word) {
  const std::size_t dashes = word.starts_with("--") ? 2 : 1;
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(dashes, equals - dashes);
  for (const NvlinkOption& option : nvlink_options) {
    if (name != option.name && name != option.short_name) continue;
    if (equals == std::string::npos) return {&option};
    return {&option, word.substr(equals + 1)};
  }
  if (!os::starts_with_one_of(word, {"-l", "-L"})) return {};
  return {read_nvlink_option(word.substr(0, 2)).option, word.substr(2)};
}

bool names_option(const std::string& word, std::initializer_list<std::string_view> names) {
  const NvlinkOption* option = word.starts_with('-') ? read_nvlink_option(word).option : nullptr;
  return option != nullptr && os::is_one_of(option->name, names);
}

bool has_any_of(const std::vector<std::string>& words,
                std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(words, [&](const auto& word) { return names_option(word, names); });
}

// libnvvm takes LLVM's options, of which some name files. A switch or a number names none.
bool is_switch_or_number(std::string_view option) {
  const std::size_t equals = std::min(option.find('='), option.size());
  const std::string_view value = option.substr(std::min(equals + 1, option.size()));
  return option.starts_with('-') && (value.find_first_not_of("0123456789") == std::string::npos ||
                                     os::is_one_of(value, {"true", "false", "min", "mid", "max"}));
}

}  // namespace

NvlinkCommand::NvlinkCommand(std::vector<std::string> given) : words(std::move(given)) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!word.starts_with('-')) {
      files.push_back(word);
      continue;
    }
    auto [option, value] = read_nvlink_option(word);
    const std::string name = word.substr(0, word.find('='));
    if (option == nullptr) throw UnsupportedCommand("nvlink's option " + name);
    if (option->effect == Effect::whole && option_for_one_link.empty()) option_for_one_link = name;
    std::vector<std::string> spelling = {word};
    if (option->takes_value && !value) value = spelling.emplace_back(words.at(++i));
    if (option->takes_value) take_value(option->name, *value);
    if (option->effect != Effect::place) std::ranges::copy(spelling, std::back_inserter(options));
    if (option->effect == Effect::target)
      std::ranges::copy(spelling, std::back_inserter(target_options));
  }
}

void NvlinkCommand::take_value(std::string_view name, const std::string& value) {
  if (name == "arch") architecture = value;
  if (name == "output-file") output = value;
  if (name == "register-link-binaries") registrations = value;
  if (name == "nvvmpath") nvvm_folder = value;
  if (name.starts_with("library")) {
    if (value.find_first_of("\"\\[]") != std::string::npos)
      throw UnsupportedCommand("a quoted list of libraries");
    std::ranges::move(os::split(value, ","),
                      std::back_inserter(name == "library" ? libraries : library_folders));
  }
  if (name == "Xptxas" &&
      !std::ranges::all_of(os::split(value, ", \""), is_known_device_tool_option)) {
    throw UnsupportedCommand("an option for ptxas in a link");
  }
  if (name == "Xnvvm" && !std::ranges::all_of(os::split(value, ", \""), is_switch_or_number)) {
    throw UnsupportedCommand("an option for libnvvm in a link");
  }
}

std::vector<std::string> NvlinkCommand::options_for_part() const {
  std::vector<std::string> rest = options;
  std::erase_if(rest, [](const std::string& word) {
    return names_option(word, {"ignore-host-info", "disable-warnings"});
  });
  return rest;
}

bool NvlinkCommand::has_lto() const { return has_any_of(options, {"dlto", "link-time-opt"}); }
bool NvlinkCommand::ignores_host_uses() const { return has_any_of(options, {"ignore-host-info"}); }
bool NvlinkCommand::refuses_warnings() const { return has_any_of(options, {"warning-as-error"}); }

}  // namespace cuweld::nvcc
