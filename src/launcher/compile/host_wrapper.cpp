#include "launcher/compile/host_wrapper.h"

#include <filesystem>

#include "launcher/compile/assembler_includes.h"
#include "launcher/compile/host_compiler.h"
#include "launcher/steps/files.h"
#include "nvcc/tool_options.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr const char* scratch_variable = "CUWELD_HOST_WRAPPER_SCRATCH";

// A wrapper adds its linker's options to every command. The effect of the others that are exempt
// here shows in the compiler's report.
void require_cacheable(Words options) {
  std::erase_if(options, [](const std::string& option) {
    return option.size() > 2 &&
           os::starts_with_one_of(option, {"-B", "-L", "-l", "--gcc-toolchain="});
  });
  nvcc::require_cacheable_host_options(options);
}

cache::Key key_of_tools(const std::string& driver, const HostCompiler& compiler,
                        const cache::Store* store) {
  Words files = compiler.programs;
  files.push_back(driver);
  for (std::string& file : files) {
    if (!os::contains(file, "/")) file = os::find_program(file).value();
  }
  if (!is_driver(driver, compiler, store) || has_wrapped_part(files, store)) {
    throw nvcc::UnsupportedCommand("a wrapper behind the host compiler's");
  }
  const std::string library_path = os::environment("LD_LIBRARY_PATH").value_or("");
  std::string contents;
  for (const std::string& file : files) {
    contents += cache::encode(hash_of_tool(file, store).value(),
                              loaded_libraries(file, library_path, store).value().content);
  }
  return os::hash(contents);
}

}  // namespace

os::Variables host_wrapper_variables(const std::string& wrapper, const std::string& driver,
                                     const std::string& scratch) {
  os::Variables variables = os::intercepting(std::filesystem::path(driver).filename(), wrapper);
  variables[scratch_variable] = scratch;
  return variables;
}

std::optional<std::string> scratch_of_host_wrapper() { return os::environment(scratch_variable); }

int compile_behind_wrapper(Words command, const std::string& outer_scratch, StepRunner& runner) {
  const std::string output = nvcc::value_in(command, "-o");
  const auto input = std::ranges::find_if(
      command, [](const std::string& word) { return word.ends_with(".cudafe1.cpp"); });
  if (input == command.end() || output.empty())
    throw nvcc::UnsupportedCommand("a command of a wrapper's own");
  const Words options = options_of_host_compile(command, *input);
  require_cacheable(options);
  require_ordinary_output(output);

  Words words = options;
  words.insert(words.begin(), command[0]);
  const HostCompiler compiler = read_host_compiler_report(ask_for_host_report(words, runner));
  const cache::Key tools = key_of_tools(command[0], compiler, runner.local_store());
  words.insert(words.end(), {"-E", "-x", "c++", *input});
  const std::string code = os::replace_all(
      runner.run_extra({.name = "wrapped preprocess", .command = {words}}).out, outer_scratch, "");
  const cache::Key key =
      cache::key_of("wrapped host compile", key_version, tools, compiler.options, options,
                    compiler_variables({}), key_of_working_directory(), os::hash(code));
  const std::string name(name_of(Stage::host));
  if (const std::optional<std::string> object = runner.cache().find<std::string>(key)) {
    write_temporary(output, *object);
    runner.record_reuse(name);
    runner.finish(Outcome::unchanged, {});
    return 0;
  }

  const AssemblerIncludes includes(compiler.is_gcc, runner.scratch());
  command.insert(command.begin() + 1, option_to_hide_scratch(outer_scratch));
  includes.ask_for_report(command);
  const StepResult result = runner.run({.name = name, .command = {command}}).value();
  // Diagnostics quote the sources, which the key does not hold.
  if (result.status == 0 && result.is_silent() && !includes.are_possible_in(code))
    runner.cache().store(key, read_temporary(output));
  runner.finish(Outcome::compiled, {});
  result.print();
  return result.status;
}

}  // namespace cuweld::launcher
