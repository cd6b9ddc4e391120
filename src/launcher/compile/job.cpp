#include "launcher/compile/job.h"

#include <filesystem>

#include "launcher/scratch.h"
#include "nvcc/flags.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/file_status.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// From tracing the calls of getenv() in GCC, with each name's likely siblings.
// PATH is not among them: what is found through it counts instead.
bool is_read_by_tools(std::string_view name) {
  const bool is_hosts = name.ends_with("_INCLUDE_PATH") ||
                        os::starts_with_one_of(name, {"CCC_", "GCC_"}) ||
                        os::is_one_of(name, {"BINUTILS_ROOT", "COMPILER_PATH", "CPATH", "G++_ROOT",
                                             "LD_LIBRARY_PATH", "LD_PRELOAD", "LIBRARY_PATH"});
  return nvcc::is_read_by_toolkit(name) || is_hosts;
}

// Not for an nvcc that is a link, whose folder may hold anything.
std::string toolkit_of(const std::string& nvcc) {
  const std::string programs = nvcc.substr(0, nvcc.rfind('/'));
  if (!os::file_status(programs + "/nvcc.profile")) return {};
  return std::filesystem::canonical(programs).parent_path();
}

std::string portable_setting(const std::string& name, std::string_view value, const Roots& roots) {
  std::string setting = name + '=';
  if (!name.ends_with("PATH")) return setting.append(value);
  for (std::size_t begin = 0; begin <= value.size();) {
    const std::size_t end = std::min(value.find(':', begin), value.size());
    setting += roots.portable_path(std::string(value.substr(begin, end - begin))) + ':';
    begin = end + 1;
  }
  return setting;
}

}  // namespace

Job::Job(const std::vector<std::string>& words)
    : nvcc(words), command(nvcc::read_compile_command({words.begin() + 1, words.end()})) {
  roots.add(toolkit_of(nvcc[0]), anchor::toolkit);
  settings = tool_settings(roots);
  for (const std::string_view entry : os::whole_environment()) {
    if (os::starts_with_one_of(entry, {"LANG", "LC_"})) locale.emplace_back(entry);
  }
  std::ranges::sort(locale);
  if (os::starts_with_one_of(command.source, {"/dev/fd/", "/dev/stdin", "/proc/"})) {
    throw nvcc::UnsupportedCommand("a source that is a stream");
  }
  require_ordinary_output(command.object);
  if (command.dependency_file) require_ordinary_output(command.dependency_file->path);
}

os::Command Job::plain_command(const std::string& temporary) const {
  return {.arguments = nvcc, .environment = {{"TMPDIR", temporary}}};
}

cache::Key Job::place(Anchors anchors) const {
  if ((anchors & anchor::working_folder) == 0) return os::hash(roots.spelt(anchors));
  return cache::key_of(key_of_working_folder(), roots.spelt(anchors));
}

cache::Key Job::key_of_source_path() const {
  return os::hash(std::filesystem::canonical(command.source).native());
}

cache::Key Job::key_of_object_path() const {
  return os::hash(std::filesystem::absolute(command.object).native());
}

std::vector<std::string> tool_settings(const Roots& roots) {
  std::vector<std::string> settings;
  for (const std::string_view entry : os::whole_environment()) {
    const std::string name(entry.substr(0, entry.find('=')));
    if (os::is_one_of(name, {"DEPENDENCIES_OUTPUT", "DUMP_KNOBS_TO_FILE", "SUNPRO_DEPENDENCIES"})) {
      throw nvcc::UnsupportedCommand("the variable " + name);
    }
    if (is_read_by_tools(name)) {
      settings.push_back(portable_setting(name, entry.substr(entry.find('=') + 1), roots));
    }
  }
  std::ranges::sort(settings);
  return settings;
}

cache::Key key_of_working_folder() {
  // Compilers prefer PWD's spelling of it, if that is right.
  std::error_code ignored;
  const std::string spelt = os::environment("PWD").value_or("");
  const std::string real = std::filesystem::current_path();
  return cache::key_of(real, std::filesystem::equivalent(spelt, real, ignored) ? spelt : real);
}

}  // namespace cuweld::launcher
