#include <fcntl.h>

#include <cstdlib>
#include <fstream>

#include "os/environment.h"
#include "os/intercept-posix.h"
#include "os/interception.h"
#include "os/text.h"

namespace cuweld::os {
namespace {

constexpr std::string_view library_in_prefix = "libexec/cuweld/intercept.so";

// A program built with AddressSanitizer would refuse to start after a preloaded library.
constexpr std::string_view any_link_order = "verify_asan_link_order=0:";

void set_or_unset(const char* name, const std::string& value) {
  if (value.empty()) {
    unsetenv(name);
  } else {
    setenv(name, value.c_str(), 1);
  }
}

std::filesystem::path real_path(const std::string& program) {
  std::error_code missing;
  return std::filesystem::canonical(program, missing);
}

}  // namespace

Variables preloading(std::string_view library) {
  const std::string path = this_program().parent_path().parent_path() / "libexec/cuweld" / library;
  if (path.find_first_of(" :$") != std::string::npos || !std::filesystem::exists(path)) return {};
  const std::optional<std::string> others = environment("LD_PRELOAD");
  return {{"LD_PRELOAD", others ? *others + ':' + path : path}};
}

Variables intercepting(const std::string& name, const std::string& wrapper) {
  Variables variables = preloading("intercept.so");
  if (variables.empty()) return variables;
  variables.insert(
      {{"ASAN_OPTIONS", std::string(any_link_order) + environment("ASAN_OPTIONS").value_or("")},
       {intercept::launcher, this_program()},
       {intercept::launchers_library_path, environment("LD_LIBRARY_PATH").value_or("")},
       {intercept::name, name},
       {intercept::wrapper, real_path(wrapper)}});
  return variables;
}

bool end_interception(const std::string& program) {
  const std::optional<std::string> name = environment(intercept::name);
  if (!name) return false;
  if (const char* const library_path = std::getenv(intercept::compilers_library_path)) {
    set_or_unset("LD_LIBRARY_PATH", library_path);
  }
  for (const char* variable :
       {intercept::launcher, intercept::launchers_library_path, intercept::compilers_library_path,
        intercept::name, intercept::wrapper}) {
    unsetenv(variable);
  }
  std::string others;
  for (const std::string& library : split(environment("LD_PRELOAD").value_or(""), ": ")) {
    if (!library.ends_with(library_in_prefix)) others += (others.empty() ? "" : ":") + library;
  }
  set_or_unset("LD_PRELOAD", others);
  set_or_unset("ASAN_OPTIONS",
               replace_all(environment("ASAN_OPTIONS").value_or(""), any_link_order, ""));
  return contains(std::filesystem::path(program).filename().native(), *name) ||
         contains(real_path(program).filename().native(), *name);
}

bool is_open_in_a_caller(const std::string& file) {
  // Beyond these lie build tools and editors, which may have it open for other reasons.
  constexpr int generations = 4;
  std::filesystem::path process = "/proc/self";
  for (int generation = 0; generation < generations; ++generation) {
    std::error_code hidden;
    for (const auto& descriptor : std::filesystem::directory_iterator(process / "fd", hidden)) {
      if (std::filesystem::equivalent(descriptor, file, hidden)) return true;
    }
    std::ifstream status(process / "status");
    std::string word;
    while (status >> word && word != "PPid:") {
    }
    if (!(status >> word)) break;
    process = "/proc/" + word;
  }
  return false;
}

void keep_open(const std::string& file) { static_cast<void>(open(file.c_str(), O_RDONLY)); }

void export_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace cuweld::os
