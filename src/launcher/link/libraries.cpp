#include "launcher/link/libraries.h"

#include <fmt/core.h>

#include "nvcc/dry_run.h"
#include "nvcc/unsupported_command.h"
#include "os/file_status.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// nvlink searches before it opens its inputs, so with a missing one it does nothing else.
std::string warnings_of_search(const nvcc::NvlinkCommand& link, const LinkContext& context) {
  Words words = {link.words[0], context.runner.temporary("absent.o"), "-o",
                 context.runner.temporary("absent")};
  std::ranges::copy(link.target_options, std::back_inserter(words));
  for (const std::string& folder : link.library_directories) words.push_back("-L=" + folder);
  for (const std::string& name : link.libraries) words.push_back("-l=" + name);
  const std::string printed = context.run("library search", link.architecture, words).value().err;
  const std::size_t end = printed.find("absent.o");
  if (end == std::string::npos) throw nvcc::UnsupportedCommand("a library that nvlink cannot read");
  return printed.substr(0, printed.rfind('\n', end) + 1);
}

// In the order of the search. A shared library in any of the folders hides the archives in all.
std::vector<std::string> archives_named(const std::string& name,
                                        const std::vector<std::string>& folders) {
  std::vector<std::string> archives;
  for (const std::string& folder : folders) {
    const std::string stem =
        fmt::format("{}/lib{}", folder.substr(0, folder.find_last_not_of('/') + 1), name);
    if (os::file_status(stem + ".so")) return {};
    if (os::file_status(stem + ".a")) archives.push_back(stem + ".a");
  }
  return archives;
}

}  // namespace

Libraries find_libraries(const nvcc::NvlinkCommand& link, const LinkContext& context) {
  std::vector<std::string> folders = link.library_directories;
  const std::string path = nvcc::variable_in(context.plan.environment, "LIBRARY_PATH");
  std::ranges::move(os::split(path, ":"), std::back_inserter(folders));

  Libraries found{.warnings = warnings_of_search(link, context)};
  std::string_view warnings = found.warnings;
  for (const std::string& name : link.libraries) {
    for (const std::string& archive : archives_named(name, folders)) {
      std::string_view rest = warnings;
      if (!os::contains(os::take_line(rest), fmt::format("Skipping incompatible '{}'", archive))) {
        found.archives.push_back(archive);
        break;
      }
      warnings = rest;
    }
  }
  if (!warnings.empty())
    throw nvcc::UnsupportedCommand("a search for libraries that is not understood");
  return found;
}

}  // namespace cuweld::launcher
