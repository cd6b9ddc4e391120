#include "migrate/proof/host_command.h"

#include <fmt/format.h>

#include "migrate/proof/toolkit_files.h"
#include "os/environment.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

namespace fs = std::filesystem;

struct HostOption {
  std::string name;   // "-I", or the whole of an option that takes no value, or empty for a file.
  std::string value;  // Or the file.
};

std::vector<HostOption> options_of(const project::Step& step) {
  std::vector<HostOption> options;
  for (std::size_t i = 1; i < step.arguments.size(); ++i) {
    const std::string& word = step.arguments[i];
    if (os::is_one_of(word, {"-D", "-U", "-I", "-L", "-l", "-isystem", "-include", "-o", "-x",
                             "-MF", "-MT", "-Xlinker", "-Xassembler", "-Xclang", "--param"})) {
      options.push_back({word, i + 1 < step.arguments.size() ? step.arguments[++i] : ""});
    } else if (os::starts_with_one_of(word, {"-D", "-U", "-I", "-L", "-l"})) {
      options.push_back({word.substr(0, 2), word.substr(2)});
    } else if (word.starts_with("-isystem")) {
      options.push_back({"-isystem", word.substr(8)});
    } else {
      options.push_back(word.starts_with('-') ? HostOption{word, ""} : HostOption{"", word});
    }
  }
  return options;
}

std::string real_path(const project::Step& step, const fs::path& path) {
  std::error_code ignored;
  const fs::path real = fs::weakly_canonical(step.directory / path, ignored);
  return (real.has_filename() ? real : real.parent_path()).string();
}

// What an option has in common with those that it overrides: -fno-rtti with -frtti.
std::string subject_of(const std::string& option) {
  const std::string positive = option.compare(2, 3, "no-") == 0 && option.size() > 5
                                   ? option.substr(0, 2) + option.substr(5)
                                   : option;
  const bool has_one_value =
      os::starts_with_one_of(option, {"-march=", "-mtune=", "-mcpu=", "-fvisibility=", "-ffp-"});
  return has_one_value ? positive.substr(0, positive.find('=')) : positive;
}

void set_compile_option(Settings& settings, const HostOption& option) {
  const std::string& name = option.name;
  const std::string macro = option.value.substr(0, option.value.find('='));
  const std::string whole = option.value.empty() ? name : name + " " + option.value;
  if (name == "-D") {
    settings[{Aspect::definition, macro}] = macro == option.value ? macro + "=1" : option.value;
  } else if (name == "-U") {
    settings[{Aspect::definition, macro}] = whole;
  } else if (name.starts_with("-std=") || name.starts_with("--std=")) {
    settings[{Aspect::standard, "host"}] = name.substr(name.find('=') + 1);
  } else if (name.starts_with("-O")) {
    settings[{Aspect::optimisation}] = name;
  } else if (os::is_one_of(os::lower_case(name), {"-fpic", "-fpie", "-fno-pic", "-fno-pie"})) {
    settings[{Aspect::position_independence}] = name;
  } else if (name.starts_with("-g")) {
    settings[{Aspect::debug_information}] = name;
  } else if (os::starts_with_one_of(name, {"-W", "-pedantic", "-fdiagnostics-"}) || name == "-w") {
    const bool is_for_a_tool = os::starts_with_one_of(name, {"-Wa,", "-Wp,"});
    settings[{is_for_a_tool ? Aspect::option : Aspect::warning, subject_of(name)}] = name;
  } else {
    settings[{Aspect::option, whole.size() > 2 ? subject_of(whole) : whole}] = whole;
  }
}

// The compiler seeks system folders last, even if -I names them too.
std::string search_order(const std::vector<std::string>& plain,
                         const std::vector<std::string>& system) {
  std::vector<std::string> order;
  const auto add = [&](const std::string& folder) {
    const bool is_built_in = os::is_one_of(folder, {"/usr/include", "/usr/local/include"});
    if (!is_built_in && !os::has(order, folder)) order.push_back(folder);
  };
  for (const std::string& folder : plain) {
    if (!os::has(system, folder)) add(folder);
  }
  for (const std::string& folder : system) add(folder);
  return fmt::format("{}\n", fmt::join(order, "\n"));
}

// The file that -l finds, unless that is left to the linker's own folders.
std::string library_file(const project::Step& step, const std::vector<HostOption>& options,
                         const std::string& name) {
  for (const HostOption& folder : options) {
    if (folder.name != "-L") continue;
    for (const char* suffix : {".so", ".a"}) {
      std::string file = real_path(step, fs::path(folder.value) / ("lib" + name + suffix));
      if (fs::exists(file)) return file;
    }
  }
  return "-l" + name;
}

void set_link_option(Settings& settings, const project::Step& step, const HostOption& option) {
  const auto& [name, value] = option;
  // Which libraries were linked statically, the binary tells.
  const bool is_left_out = os::is_one_of(name, {"-o", "-Wl,-Bstatic", "-Wl,-Bdynamic"}) ||
                           name.starts_with("-Wl,--dependency-file");
  if (name == "-L") {
    settings[{Aspect::library_folder, real_path(step, value)}] = present;
  } else if (os::starts_with_one_of(name, {"-Wl,-rpath,", "-Wl,-rpath-link,"})) {
    const Aspect aspect =
        name.starts_with("-Wl,-rpath,") ? Aspect::run_path : Aspect::library_folder;
    for (const std::string& folder : os::split(name.substr(name.find(',', 4) + 1), ":")) {
      settings[{aspect, real_path(step, folder)}] = present;
    }
  } else if (name == "-Wl,--export-dynamic") {
    settings[{Aspect::link_option, "-rdynamic"}] = present;
  } else if (!is_left_out) {
    settings[{Aspect::link_option, value.empty() ? name : name + " " + value}] = present;
  }
}

}  // namespace

std::string compiler_identity(const std::string& program) {
  std::error_code ignored;
  const fs::path found =
      os::contains(program, "/") ? fs::path(program) : os::find_program(program).value_or(program);
  const fs::path real = fs::weakly_canonical(found, ignored);
  std::string name = os::replace_all(real.filename().string(), "clang++", "clang");
  name = os::replace_all(os::replace_all(name, "g++", "gcc"), "c++", "gcc");
  return (real.parent_path() / (name == "cc" ? "gcc" : name)).string();
}

Settings read_host_compile(const project::Step& step) {
  Settings settings{{{Aspect::compiler, "host"}, compiler_identity(step.arguments.front())},
                    {{Aspect::optimisation}, "-O0"}};
  std::vector<std::string> plain;
  std::vector<std::string> system;
  for (const HostOption& option : options_of(step)) {
    if (option.name == "-I" || option.name == "-isystem") {
      (option.name == "-I" ? plain : system).push_back(real_path(step, option.value));
    } else if (!os::is_one_of(option.name, {"", "-c", "-E", "-o", "-x", "-MD", "-MF", "-MT"})) {
      set_compile_option(settings, option);
    }
  }
  settings[{Aspect::include_folders}] = search_order(plain, system);
  return settings;
}

Settings read_host_link(const project::Step& step) {
  Settings settings{{{Aspect::compiler, "link"}, compiler_identity(step.arguments.front())}};
  std::string order;
  const auto add_library = [&](const std::string& name, const std::string& file) {
    if (!settings.try_emplace({Aspect::library, name}, file).second) return;
    if (!is_toolkit_library(name) && !is_runtime_dependency(name)) order += name + " ";
    if (name == "cudart") settings.try_emplace({Aspect::runtime}, "shared");
    if (name == "cudart_static") settings.try_emplace({Aspect::runtime}, "static");
  };
  const std::vector<HostOption> options = options_of(step);
  for (const auto& [name, value] : options) {
    if (name == "-l") {
      add_library(value, library_file(step, options, value));
    } else if (name.empty()) {
      if (!value.ends_with(".o")) add_library(library_name(value), real_path(step, value));
    } else {
      set_link_option(settings, step, {name, value});
    }
  }
  if (!order.empty()) settings[{Aspect::library_order}] = os::trim(order);
  return settings;
}

}  // namespace cuweld::migrate
