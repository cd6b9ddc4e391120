#include <algorithm>
#include <set>

#include "nvcc/toolkit.h"
#include "os/environment.h"
#include "os/process.h"
#include "os/shell_words.h"

namespace cuweld::nvcc {
namespace {

namespace fs = std::filesystem;

// The subdirectories named <prefix><version>, newest first, and then any others with that prefix.
std::vector<std::pair<arch::Version, fs::path>> newest_first(const fs::path& parent,
                                                             std::string_view prefix) {
  std::vector<std::pair<arch::Version, fs::path>> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(prefix)) continue;
    // The ".0" gives a minor version to cuda-12 and cu13.
    const auto version = arch::Version::parse(name.substr(prefix.size()) + ".0");
    found.emplace_back(version.value_or(arch::Version()), entry.path());
  }
  std::sort(found.rbegin(), found.rend());
  return found;
}

// The module search path of the first Python on PATH.
std::vector<fs::path> python_path() {
  std::vector<fs::path> directories;
  for (const fs::path& bin : os::search_path()) {
    for (const fs::path& python : {bin / "python3", bin / "python"}) {
      if (!os::is_program(python)) continue;
      os::run({{python.string(), "-c", "import sys; print(*sys.path, sep='\\n')"}},
              [&](std::string_view line) { directories.emplace_back(line); });
      std::erase(directories, fs::path());
      return directories;
    }
  }
  return {};
}

// As in CMake, the variable holds a path, or else a command line.
fs::path program_in_cudacxx(const std::string& setting) {
  const std::vector<std::string> words = os::shell_words(setting);
  return os::program_in(os::is_program(setting) || words.empty() ? setting : words.front());
}

}  // namespace

bool is_symlink_outside_toolkit(const fs::path& nvcc) {
  std::error_code ignored;
  return fs::is_symlink(nvcc, ignored) && fs::canonical(nvcc, ignored).filename() == "nvcc" &&
         !fs::exists(nvcc.parent_path() / "nvcc.profile", ignored);
}

std::vector<Candidate> find_toolkits() {
  std::vector<Candidate> candidates;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& nvcc, std::string origin) {
    if (!os::is_program(nvcc)) return false;
    const fs::path real = fs::canonical(nvcc);
    const bool is_outside = is_symlink_outside_toolkit(nvcc);
    if (seen.insert(real).second) {
      candidates.push_back({is_outside ? real : nvcc, std::move(origin), is_outside ? nvcc : ""});
    }
    return true;
  };
  const auto add_root = [&](const char* variable) {
    if (const auto root = os::environment(variable)) add(fs::path(*root) / "bin/nvcc", variable);
  };

  if (const auto setting = os::environment("CUDACXX")) {
    const fs::path named = program_in_cudacxx(*setting);
    if (!add(named, "CUDACXX")) candidates.push_back({named, "CUDACXX"});
  }
  add_root("CUDAToolkit_ROOT");
  for (const fs::path& bin : os::search_path()) add(bin / "nvcc", "PATH");
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"}) add_root(variable);

  for (const std::string root : {"/usr/local/cuda", "/opt/cuda"}) add(root + "/bin/nvcc", root);
  for (const auto& [version, root] : newest_first("/usr/local", "cuda-")) {
    add(root / "bin/nvcc", root.string());
  }
  for (const fs::path& packages : python_path()) {
    for (const auto& [version, root] : newest_first(packages / "nvidia", "cu")) {
      if (version.major > 0) add(root / "bin/nvcc", "pip");
    }
  }
  return candidates;
}

}  // namespace cuweld::nvcc
