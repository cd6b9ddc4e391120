#include "nvcc/toolkit.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "nvcc/command_line.h"
#include "nvcc/dry_run.h"
#include "nvcc/releases.h"
#include "os/error.h"
#include "os/files.h"
#include "os/process.h"
#include "os/shell_words.h"

namespace cuweld::nvcc {
namespace {

namespace fs = std::filesystem;

// Each piece of text between `opening` and the next of the `closing` characters.
std::vector<std::string_view> all_between(std::string_view text, std::string_view opening,
                                          std::string_view closing) {
  std::vector<std::string_view> found;
  for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening)) {
    text.remove_prefix(at + opening.size());
    found.push_back(text.substr(0, text.find_first_of(closing)));
  }
  return found;
}

std::string_view first_between(std::string_view text, std::string_view opening,
                               std::string_view closing) {
  const std::vector<std::string_view> found = all_between(text, opening, closing);
  return found.empty() ? "" : found.front();
}

std::optional<int> number_after(std::string_view text, std::string_view opening) {
  const std::string_view digits = first_between(text, opening, ")\n");
  int number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

// --list-gpu-code leaves out the `a` and `f` variants, which the help has among its allowed values.
std::vector<arch::Architecture> architectures_in(std::string_view help) {
  std::set<arch::Architecture> found;
  for (const std::string_view list : all_between(help, "Allowed values for this option:", ".")) {
    for (const std::string_view name : all_between(list, "'sm_", "'")) {
      if (const auto architecture = arch::Architecture::parse(name)) found.insert(*architecture);
    }
  }
  return {found.begin(), found.end()};
}

// The toolkit's own crt/host_config.h overrides the table.
void read_host_limits(const std::vector<std::string>& includes, Toolkit& toolkit) {
  if (const Release* release = find_release(toolkit.version)) {
    toolkit.max_gcc = release->max_gcc;
    toolkit.max_clang = release->max_clang;
  }
  if (includes.empty()) return;
  const fs::path header = fs::path(includes.front()) / "crt/host_config.h";
  std::error_code ignored;
  if (!fs::exists(header, ignored)) return;
  const std::string text = os::read_file(header);
  if (const auto gcc = number_after(text, "#if __GNUC__ > ")) toolkit.max_gcc = gcc;
  if (const auto clang = number_after(text, "#if (__clang_major__ >= ")) {
    toolkit.max_clang = *clang - 1;
  }
}

}  // namespace

bool Toolkit::supports(arch::Architecture architecture) const {
  return std::binary_search(architectures.begin(), architectures.end(), architecture);
}

Toolkit query_toolkit(const fs::path& nvcc) {
  const os::Outcome banner = os::run({{nvcc.string(), "--version"}});
  const auto version = arch::Version::parse(first_between(banner.output, ", release ", ","));
  if (!banner.succeeded() || !version) {
    throw os::Error(fmt::format("{} does not answer as nvcc does: {}", nvcc.string(),
                                banner.output.substr(0, banner.output.find('\n'))),
                    "point CUDACXX at the nvcc of a CUDA toolkit");
  }
  Toolkit toolkit{
      .nvcc = nvcc,
      .version = *version,
      .full_version = std::string(first_between(banner.output, version->text() + ", V", "\r\n")),
      .architectures = architectures_in(os::run({{nvcc.string(), "--help"}}).output),
  };

  DryRun plan =
      parse_dry_run(os::run(with_dry_run({{nvcc.string(), "-E", "-x", "cu", "empty.cu"}})).output);
  const auto paths_in = [&](const char* variable, std::string_view option) {
    return CommandLine(os::shell_words(plan.environment[variable])).values(option);
  };
  const fs::path here = plan.environment["_HERE_"];
  toolkit.root =
      fs::weakly_canonical(here.empty() ? nvcc : here / "nvcc").parent_path().parent_path();
  for (const std::string& directory : paths_in("LIBRARIES", "library-path")) {
    toolkit.library_directories.push_back(fs::path(directory).lexically_normal());
  }
  read_host_limits(paths_in("INCLUDES", "include-path"), toolkit);
  return toolkit;
}

}  // namespace cuweld::nvcc
