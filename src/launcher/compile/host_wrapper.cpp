#include "launcher/compile/host_wrapper.h"

#include <cstdio>
#include <filesystem>

#include "launcher/compile/assembler_includes.h"
#include "launcher/compile/host_compiler.h"
#include "launcher/scratch.h"
#include "launcher/tool_identity.h"
#include "nvcc/tool_options.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr const char* scratch_variable = "CUWELD_HOST_WRAPPER_SCRATCH";

class WrappedHostCompile {
 public:
  using Words = std::vector<std::string>;

  WrappedHostCompile(const Words& command, const std::string& scratch, Ledger& ledger)
      : command_(command),
        scratch_(scratch),
        ledger_(ledger),
        output_(nvcc::value_in(command, "-o")) {
    const auto input = std::ranges::find_if(
        command, [](const std::string& word) { return word.ends_with(".cudafe1.cpp"); });
    if (input == command.end() || !os::has(command, "-c") || output_.empty()) {
      throw nvcc::UnsupportedCommand("a command of a wrapper's own");
    }
    input_ = *input;
    options_ = options_of_host_compile(command, input_);
    // A wrapper adds its linker's options to every command, and these others show in the compiler's
    // answers.
    Words checked = options_;
    std::erase_if(checked, [](const std::string& option) {
      return option.size() > 2 &&
             os::starts_with_one_of(option, {"-B", "-L", "-l", "--gcc-toolchain="});
    });
    nvcc::require_known_host_options(checked);
    require_ordinary_output(output_);
  }

  int run() {
    const HostCompiler compiler = read_host_compilers_answer(
        ask(question_for_host_compiler(program_and_options(), temporary("empty.o"))).err);
    const cache::Key tools = identity_of(compiler);
    const std::string code = preprocess();
    const cache::Key key =
        cache::key_of("wrapped host compile", key_version, tools, compiler.options, options_,
                      tool_settings({}), key_of_working_folder(), os::hash(code));
    if (const std::optional<std::string> object = ledger_.find<std::string>(key)) {
      write_temporary(output_, *object);
      ledger_.close(input_, counter::reused + std::string(name_of(Stage::host)), 0);
      return 0;
    }

    const os::Captured compiled = compile(compiler);
    const bool has_includes = compiler.is_gcc
                                  ? reports_includes(os::try_read(report_).value_or(""), scratch_)
                                  : may_have_assembler_include(code);
    // Diagnostics quote the sources, which the key does not hold.
    if (compiled.status == 0 && compiled.out.empty() && compiled.err.empty() && !has_includes) {
      ledger_.keep(key, read_temporary(output_));
    }
    std::fwrite(compiled.out.data(), 1, compiled.out.size(), stdout);
    std::fwrite(compiled.err.data(), 1, compiled.err.size(), stderr);
    ledger_.close(input_, counter::ran + std::string(name_of(Stage::host)), 0);
    return compiled.status;
  }

 private:
  std::string temporary(std::string_view name) const { return group_.folder() / name; }

  Words program_and_options() const {
    Words words = options_;
    words.insert(words.begin(), command_[0]);
    return words;
  }

  os::Captured ask(Words question) const {
    os::Captured answer = group_.run({std::move(question), {}, {{"LC_ALL", "C"}}}).value();
    if (answer.status != 0) throw nvcc::UnsupportedCommand("a host compiler that does not answer");
    return answer;
  }

  std::string preprocess() const {
    Words words = program_and_options();
    words.insert(words.end(), {"-E", "-x", "c++", input_});
    return os::replace_all(ask(std::move(words)).out, scratch_, "");
  }

  cache::Key identity_of(const HostCompiler& compiler) const {
    const cache::Store* const store = ledger_.local_store();
    Words files = compiler.programs;
    files.push_back(command_[0]);
    for (std::string& file : files) {
      if (!os::contains(file, "/")) file = os::find_program(file).value();
    }
    if (!is_driver(command_[0], compiler, store) || has_wrapped_part(files, store)) {
      throw nvcc::UnsupportedCommand("a wrapper behind the host compiler's");
    }
    const std::string library_path = os::environment("LD_LIBRARY_PATH").value_or("");
    std::string contents;
    for (const std::string& file : files) {
      contents += cache::encode(tool_identity(file, store).value(),
                                libraries_identity(file, library_path, store).value());
    }
    return os::hash(contents);
  }

  os::Captured compile(const HostCompiler& compiler) const {
    Words words = command_;
    words.insert(words.begin() + 1, option_that_hides(scratch_));
    if (compiler.is_gcc) {
      std::ranges::move(assembler_report_options(report_), std::back_inserter(words));
    }
    os::Captured compiled = group_.run({std::move(words)}).value();
    if (compiled.was_killed) throw nvcc::UnsupportedCommand("a step that was killed");
    return compiled;
  }

  const Words& command_;
  const std::string& scratch_;
  Ledger& ledger_;
  std::string output_;
  std::string input_;
  Words options_;
  os::ProcessGroup group_;
  std::string report_ = temporary("assembler.d");
};

}  // namespace

os::Variables host_wrapper_variables(const std::string& wrapper, const std::string& driver,
                                     const std::string& scratch) {
  os::Variables variables = os::intercepting(std::filesystem::path(driver).filename(), wrapper);
  variables[scratch_variable] = scratch;
  variables["CUWELD_TIMELINE"] = "";  // The wrapper's span covers it.
  return variables;
}

std::optional<std::string> scratch_of_host_wrapper() { return os::environment(scratch_variable); }

int compile_behind_wrapper(const std::vector<std::string>& command, const std::string& scratch,
                           Ledger& ledger) {
  return WrappedHostCompile(command, scratch, ledger).run();
}

}  // namespace cuweld::launcher
