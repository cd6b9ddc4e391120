#include "doctor/host_compilers.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "nvcc/command_line.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/process.h"
#include "os/shell_words.h"
#include "os/text.h"

namespace cuweld::doctor {
namespace {

namespace fs = std::filesystem;
using Family = HostCompiler::Family;

// g++ or clang++, alone or with a version: g++-12.
bool is_compiler_name(std::string_view name) {
  return os::is_one_of(name.substr(0, name.find_last_not_of("-.0123456789") + 1),
                       {"g++", "clang++"});
}

std::vector<fs::path> compilers_in(const fs::path& directory) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    if (is_compiler_name(entry.path().filename().string())) found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end());
  return found;
}

// CMake allows CXX="ccache g++".
std::string without_launcher(const std::string& setting) {
  const std::size_t gap = setting.find(' ');
  const fs::path first = fs::path(setting.substr(0, gap)).filename();
  const bool launches = os::is_one_of(first.string(), {"ccache", "sccache", "distcc"});
  return launches && gap != std::string::npos ? setting.substr(gap + 1) : setting;
}

// Identifies a compiler by its macros, as the toolkit does.
HostCompiler identify(const fs::path& path, std::string origin) {
  HostCompiler compiler{path, std::move(origin)};
  std::map<std::string, std::string, std::less<>> macros;
  const auto take_definition = [&](std::string_view line) {
    constexpr std::string_view keyword = "#define ";
    const std::size_t gap = line.find(' ', keyword.size());
    if (!line.starts_with(keyword) || gap == std::string_view::npos) return;
    macros.emplace(line.substr(keyword.size(), gap - keyword.size()), line.substr(gap + 1));
  };
  try {
    os::run({{path.string(), "-dM", "-E", "-x", "c++", "-"}}, take_definition);
  } catch (const os::Error&) {
    return compiler;
  }

  if (macros.contains("__clang_major__")) {
    compiler.family = Family::clang;
    compiler.version = fmt::format("{}.{}.{}", macros["__clang_major__"], macros["__clang_minor__"],
                                   macros["__clang_patchlevel__"]);
  } else if (macros.contains("__GNUC__")) {
    compiler.family = Family::gcc;
    compiler.version = fmt::format("{}.{}.{}", macros["__GNUC__"], macros["__GNUC_MINOR__"],
                                   macros["__GNUC_PATCHLEVEL__"]);
  }
  compiler.major = arch::Version::parse(compiler.version).value_or(arch::Version()).major;
  return compiler;
}

}  // namespace

std::string HostCompiler::name() const {
  if (family == Family::other) return path.filename().string();
  return (family == Family::gcc ? "GCC " : "Clang ") + version;
}

bool accepts(const nvcc::Toolkit& toolkit, const HostCompiler& compiler) {
  if (compiler.family == Family::other) return false;
  const std::optional<int> newest =
      compiler.family == Family::gcc ? toolkit.max_gcc : toolkit.max_clang;
  return compiler.skips_version_check || !newest || compiler.major <= *newest;
}

std::vector<HostCompiler> find_host_compilers() {
  std::vector<HostCompiler> compilers;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& path, const char* origin) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    // ccache's symlinks all lead to one file, but stand for different compilers.
    const bool is_wrapper = real.filename() == "ccache";
    if (!missing && !seen.insert(is_wrapper ? path : real).second) return;
    HostCompiler compiler = identify(path, origin);
    if (compiler.family != Family::other || compiler.origin != "PATH") {
      compilers.push_back(std::move(compiler));
    }
  };

  // nvcc obeys its last -ccbin, so these are in the reverse order of its command line.
  bool skips_version_check = false;
  for (const char* variable : {"NVCC_APPEND_FLAGS", "CUDAFLAGS", "CUDAHOSTCXX", "CUDACXX",
                               "NVCC_PREPEND_FLAGS", "NVCC_CCBIN", "CXX"}) {
    std::optional<std::string> setting = os::environment(variable);
    if (setting && !os::is_one_of(variable, {"CUDAHOSTCXX", "NVCC_CCBIN", "CXX"})) {
      const nvcc::CommandLine flags(os::shell_words(*setting));
      skips_version_check |= flags.has("allow-unsupported-compiler");
      setting = flags.last("compiler-bindir");
    }
    if (!setting) continue;
    std::error_code ignored;  // A setting may name the compiler's directory.
    add(fs::is_directory(*setting, ignored) ? fs::path(*setting) / "g++"
                                            : os::program_in(without_launcher(*setting)),
        variable);
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (const auto path = os::find_program(name)) add(*path, "PATH");
  }
  for (const fs::path& directory : os::search_path()) {
    for (const fs::path& path : compilers_in(directory)) add(path, "PATH");
  }
  for (HostCompiler& compiler : compilers) compiler.skips_version_check = skips_version_check;
  return compilers;
}

std::optional<std::size_t> choose_host_compiler(const nvcc::Toolkit& toolkit,
                                                const std::vector<HostCompiler>& compilers) {
  if (compilers.empty()) return std::nullopt;
  const bool is_named = compilers.front().origin != "CXX" && compilers.front().origin != "PATH";
  if (is_named || accepts(toolkit, compilers.front())) return 0;
  const auto rank = [&](const HostCompiler& compiler) {
    return std::tuple(accepts(toolkit, compiler), compiler.family == Family::gcc, compiler.major);
  };
  const auto best =
      std::max_element(compilers.begin(), compilers.end(),
                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  if (!accepts(toolkit, *best)) return std::nullopt;
  return best - compilers.begin();
}

}  // namespace cuweld::doctor
