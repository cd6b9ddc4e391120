#include "doctor/toolkit_faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "doctor/proof.h"
#include "nvcc/releases.h"

namespace cuweld::doctor {
namespace {

namespace fs = std::filesystem;
using report::Severity;

std::string shell_word(const fs::path& path) {
  std::string text = path.string();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._+-").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::all_of(text.begin(), text.end(), is_plain)) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

bool has(const Installation& installation, Step step, Proof::Result result) {
  return installation.proof(step).result == result;
}

class Examiner {
 public:
  Examiner(const Machine& machine, const Installation& installation)
      : machine_(machine),
        installation_(installation),
        toolkit_(installation.toolkit.value()),
        name_(fmt::format("CUDA {} in {}", toolkit_.version.text(), toolkit_.root.string())) {}

  std::vector<Fault> faults() && {
    if (check_host_compiler()) check_build();
    if (machine_.driver && !machine_.driver->gpus.empty()) {
      const bool driver_fits = check_driver(*machine_.driver);
      std::set<arch::Architecture> seen;
      for (const arch::Gpu& gpu : machine_.driver->gpus) {
        if (seen.insert(gpu.architecture).second) check_gpu(gpu);
      }
      if (driver_fits && failed(Step::run)) {
        add("run-failed", Severity::error,
            fmt::format("a program built by {} does not run: {}", name_, complaint(Step::run)),
            "see in `nvidia-smi` whether the GPU is healthy, has free memory and is not reserved");
      }
    }
    return std::move(faults_);
  }

 private:
  void add(std::string_view name, Severity severity, std::string message, std::string cure) {
    faults_.push_back({name, severity, std::move(message), std::move(cure)});
  }

  bool failed(Step step) const { return has(installation_, step, Proof::Result::failed); }
  const std::string& complaint(Step step) const { return installation_.proof(step).complaint; }

  // Adds to a cure the way to another toolkit here that works and has what this one lacks.
  std::string or_switch(std::string cure,
                        const std::function<bool(const Installation&)>& has_it) const {
    for (const Installation& other : machine_.installations) {
      if (&other != &installation_ && has(other, Step::device_link, Proof::Result::passed) &&
          !has(other, Step::run, Proof::Result::failed) && has_it(other)) {
        return fmt::format("{}; or use CUDA {}: {}", cure, other.toolkit->version.text(),
                           export_command("CUDACXX", other.candidate.nvcc));
      }
    }
    return cure;
  }

  // False if that is why nothing could be built.
  bool check_host_compiler() {
    const std::vector<HostCompiler>& compilers = machine_.host_compilers;
    const std::string install = toolkit_.max_gcc
                                    ? fmt::format("install g++ {} or older", *toolkit_.max_gcc)
                                    : "install g++";
    if (compilers.empty()) {
      add("no-host-compiler", Severity::error, "there is no C++ compiler for " + name_, install);
      return false;
    }
    const HostCompiler& usual = compilers.front();
    const bool is_unknown_but_works = installation_.host_compiler == 0 && !failed(Step::compile);
    if (accepts(toolkit_, usual) || is_unknown_but_works) return true;

    const std::string message =
        usual.family == HostCompiler::Family::other
            ? fmt::format("{} is {}, which is not a working GCC or Clang", usual.origin,
                          usual.path.string())
            : fmt::format("{} does not accept {} ({})", name_, usual.name(), usual.path.string());
    const bool replaced = installation_.host_compiler.value_or(0) != 0;
    const auto accepted =
        replaced ? compilers.begin() + static_cast<std::ptrdiff_t>(*installation_.host_compiler)
                 : std::find_if(compilers.begin(), compilers.end(),
                                [&](const HostCompiler& each) { return accepts(toolkit_, each); });
    add("host-compiler-rejected", replaced ? Severity::warning : Severity::error, message,
        accepted != compilers.end() ? export_command("CUDAHOSTCXX", accepted->path)
                                    : or_switch(install, [&](const Installation& other) {
                                        return accepts(*other.toolkit, usual);
                                      }));
    return replaced;
  }

  void check_build() {
    const auto any = [](const Installation&) { return true; };
    if (failed(Step::compile)) {
      add("compile-failed", Severity::error,
          fmt::format("{} cannot compile: {}", name_, complaint(Step::compile)),
          or_switch("if a part is missing, install the whole toolkit; if a system header is at "
                    "fault, name an older compiler in CUDAHOSTCXX",
                    any));
    }
    if (const fs::path& link = installation_.candidate.stray_link; !link.empty()) {
      add("nvcc-behind-link", Severity::warning,
          fmt::format("{} is a link, through which nvcc does not find its toolkit, so builds "
                      "without the cuweld package fail",
                      link.string()),
          export_command("CUDACXX", toolkit_.nvcc));
    }
    if (failed(Step::device_link)) {
      add("link-failed", Severity::error,
          fmt::format("{} cannot link: {}", name_, complaint(Step::device_link)),
          or_switch("install its nvlink and its static libraries, cudart_static and cudadevrt",
                    any));
    }
    if (const std::optional<fs::path>& folder = installation_.misplaced_libraries) {
      add("libraries-misplaced", Severity::warning,
          fmt::format("{} keeps its libraries where nvcc does not look, so links without the "
                      "cuweld package fail",
                      name_),
          fmt::format("ln -s lib {}", shell_word(folder->parent_path() / "lib64")));
    }
    if (failed(Step::lto)) {
      // The launcher finds a misplaced libnvvm.
      add("lto-unavailable", Severity::warning,
          fmt::format("{} cannot link with LTO, so calls between files are not inlined{}: {}",
                      name_,
                      installation_.misplaced_nvvm ? " unless cuweld's launcher links them" : "",
                      complaint(Step::lto)),
          or_switch(lto_cure(), [](const Installation& other) {
            return has(other, Step::lto, Proof::Result::passed);
          }));
    }
  }

  std::string lto_cure() const {
    if (!installation_.misplaced_nvvm)
      return "install a complete toolkit, with nvvm/lib64/libnvvm.so";
    const fs::path folder = toolkit_.root / "nvvm/lib64";
    return fmt::format("mkdir -p {} && ln -s {} {}", shell_word(folder),
                       shell_word(*installation_.misplaced_nvvm),
                       shell_word(folder / "libnvvm.so"));
  }

  // False if no program of this toolkit can run.
  bool check_driver(const nvcc::Driver& driver) {
    if (driver.cuda >= toolkit_.version) return true;
    const auto fits_driver = [&](const Installation& other) {
      return other.toolkit->version <= driver.cuda;
    };
    const std::string subject = fmt::format("the driver knows only CUDA {}, and is older than {}",
                                            driver.cuda.text(), name_);
    if (driver.cuda.major == toolkit_.version.major) {
      add("driver-older-than-toolkit", Severity::warning,
          subject + ": machine code runs, but PTX does not",
          or_switch("name each GPU in CMAKE_CUDA_ARCHITECTURES, or update the driver",
                    fits_driver));
      return true;
    }
    const nvcc::Release* const release = nvcc::find_release(toolkit_.version);
    add("driver-too-old", Severity::error, subject + ": its programs will not start",
        or_switch(release != nullptr
                      ? fmt::format("update the driver to {} or newer", release->min_driver)
                      : "update the driver",
                  fits_driver));
    return false;
  }

  void check_gpu(const arch::Gpu& gpu) {
    if (toolkit_.supports(gpu.architecture)) return;
    const auto knows_gpu = [&](const Installation& other) {
      return other.toolkit->supports(gpu.architecture);
    };
    const std::string subject = fmt::format("{} ({})", gpu.name, gpu.architecture.real_name());
    const std::optional<arch::Architecture> target = target_for(toolkit_, gpu.architecture);
    if (!target) {
      const nvcc::Release* const last = nvcc::last_release_for(gpu.architecture);
      add("gpu-too-old", Severity::error, fmt::format("{} is too old for {}", subject, name_),
          or_switch(last != nullptr ? fmt::format("install CUDA {}, the last to support it",
                                                  last->version.text())
                                    : "use a newer GPU: no toolkit since CUDA 11 supports this one",
                    knows_gpu));
      return;
    }
    const nvcc::Release* const first = nvcc::first_release_for(gpu.architecture);
    add("gpu-too-new", Severity::warning,
        fmt::format("{} is too new for {}: it can run only code for {}{}", subject, name_,
                    target->real_name(),
                    arch::sass_runs_on(*target, gpu.architecture) ? "" : ", by JIT"),
        or_switch(first != nullptr ? fmt::format("install CUDA {} or newer", first->version.text())
                                   : "install the newest toolkit",
                  knows_gpu));
  }

  const Machine& machine_;
  const Installation& installation_;
  const nvcc::Toolkit& toolkit_;
  std::string name_;
  std::vector<Fault> faults_;
};

}  // namespace

std::vector<Fault> toolkit_faults(const Machine& machine, const Installation& installation) {
  if (installation.toolkit) return Examiner(machine, installation).faults();
  const nvcc::Candidate& candidate = installation.candidate;
  return {
      {"nvcc-does-not-run", Severity::error,
       fmt::format("the nvcc of {} is not usable: {}", candidate.origin, installation.complaint),
       candidate.origin == "CUDACXX" ? "correct or unset CUDACXX"
                                     : "reinstall or remove it, or set CUDACXX to another nvcc"}};
}

std::string export_command(std::string_view variable, const fs::path& value) {
  return fmt::format("export {}={}", variable, shell_word(value));
}

}  // namespace cuweld::doctor
