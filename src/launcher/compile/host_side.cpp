#include "launcher/compile/host_side.h"

#include "binary/elf.h"
#include "launcher/compile/dependency_file.h"
#include "launcher/compile/host_wrapper.h"
#include "launcher/compile/late_fatbin.h"
#include "launcher/keys/module_id.h"
#include "launcher/steps/files.h"
#include "nvcc/unsupported_command.h"
#include "os/mapped_file.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

Words fatbinary_command(const CompilePlan& plan, const std::string& output, bool with_images) {
  const PlannedStep& step = plan.first(Stage::fatbinary);
  Words words;
  for (const std::string& word : step.words) {
    if (with_images || !word.starts_with("--image"))
      words.push_back(os::replace_all(word, step.outputs[0], output));
  }
  return words;
}

}  // namespace

Words host_command(const PlannedStep& step, std::string_view mode, const std::string& input,
                   const std::string& output) {
  Words words = step.words;
  std::ranges::replace(words, "-c", mode);
  std::ranges::replace(words, step.input, input);
  std::ranges::replace(words, step.outputs[0], output);
  return words;
}

std::string write_empty_fatbin(CompileContext& context) {
  const std::string& file = context.plan.first(Stage::fatbinary).outputs[0];
  context.runner.run_extra(
      {.name = "empty fatbin", .command = {fatbinary_command(context.plan, file, false)}});
  return read_temporary(file);
}

// The fatbin cannot be attached late with debug information, which holds its size, nor with Clang,
// which parses inline assembly.
HostSide::HostSide(CompileContext& context, const CompileInputs& inputs, const CompileCache& cache,
                   bool hides_scratch)
    : context_(context),
      runner_(context.runner),
      inputs_(inputs),
      cache_(cache),
      step_(context.plan.first(Stage::host)),
      hides_scratch_(hides_scratch),
      attaches_late_(!inputs.host_is_wrapped() && inputs.host_compiler().is_gcc &&
                     !inputs.host_compiler().has_debug_info),
      assembler_includes_(inputs.host_compiler().is_gcc, runner_.scratch()),
      fatbin_file_(context.plan.first(Stage::fatbinary).outputs[0]) {}

Words HostSide::command(std::string_view mode, const std::string& input,
                        const std::string& output) const {
  Words words = host_command(step_, mode, input, output);
  if (mode == "-c") assembler_includes_.ask_for_report(words);
  return words;
}

bool HostSide::compile(std::string_view mode, const std::string& output) {
  const std::string scratch = runner_.scratch();
  const std::string rule = output + ".d";
  Words words = command(mode, step_.input, output);
  words.insert(words.end(), {"-MD", "-MT", "x", "-MF", rule});
  if (hides_scratch_) words.insert(words.begin() + 1, option_to_hide_scratch(scratch));
  if (!context_.run(step_, words)) return false;
  std::vector<std::string> headers = read_prerequisites(read_temporary(rule));
  std::erase_if(headers, [&](const std::string& file) { return file.starts_with(scratch); });
  late_headers_ = cache_.late_headers_for(std::move(headers));
  return true;
}

cache::Key HostSide::key_of_assembly() const {
  const CompilePlan& plan = context_.plan;
  const os::MappedFile code(step_.input);
  const std::string stub = read_temporary(plan.steps[plan.stub_writer].outputs[1]);
  const Layout layout = inputs_.host_records_locations() ? Layout::kept : Layout::dropped;
  const std::string id_in_key = is_renamable_ ? without_varying_parts(module_id_) : module_id_;
  const auto hash = [&](std::string_view text) {
    return os::hash(with_module_id(read_preprocessed(text, layout).tokens, module_id_, id_in_key));
  };
  return cache_.key_of(step_, fatbin_template_, hash(code.bytes()),
                       hash(runner_.without_scratch(stub)), id_in_key,
                       inputs_.read_by(plan.first(Stage::cudafe)).regions,
                       context_.job.key_of_dirs(inputs_.dirs_in_host_code()));
}

bool HostSide::compile_to_assembly(const std::string& module_id) {
  module_id_ = module_id_in_assembly_ = module_id;
  if (!attaches_late_) return true;
  is_renamable_ = can_rename_in_host_code(os::MappedFile(step_.input).bytes(), module_id,
                                          context_.job.base_dirs);
  fatbin_template_ = split_fatbin_source(write_empty_fatbin(context_)).without_data;
  write_temporary(fatbin_file_, fatbin_template_);

  const cache::Key key = key_of_assembly();
  if (std::optional<CachedSteps> entry = cache_.find(key)) {
    assembly_ = std::move(entry->outputs.at(0));
    module_id_in_assembly_ = entry->module_id.text;
    late_headers_ = std::move(entry->late_headers);
    context_.reuse(step_, entry->results.at(0));
    return true;
  }
  const std::string output = runner_.temporary("host.s");
  if (!compile("-S", output)) return false;
  assembly_ = read_temporary(output);
  CachedSteps entry;
  entry.outputs = {assembly_};
  entry.results = {context_.result_of(step_)};
  entry.late_headers = late_headers_;
  entry.module_id.text = module_id;
  const Scope scope = entry.results[0].is_silent() ? Scope::any : Scope::same_text;
  cache_.store(key, std::move(entry), scope);
  return true;
}

bool HostSide::run_fatbinary() {
  const std::string output = attaches_late_ ? runner_.temporary("images.fatbin.c") : fatbin_file_;
  return context_.run(context_.plan.first(Stage::fatbinary),
                      fatbinary_command(context_.plan, output, true));
}

void HostSide::assemble(const std::string& output) {
  const FatbinSource fatbin =
      split_fatbin_source(read_temporary(runner_.temporary("images.fatbin.c")));
  if (fatbin.without_data != fatbin_template_)
    throw nvcc::UnsupportedCommand("host code that depends on the device code");
  const std::string whole = runner_.temporary("whole.s");
  write_temporary(whole, attach_fatbin(std::move(assembly_), fatbin.data));
  Words words = command("-c", whole, output);
  std::ranges::replace(words, "c++", "assembler");
  if (!runner_.run_extra({.name = "assemble", .command = {words}}).is_silent())
    throw nvcc::UnsupportedCommand("a warning from the assembler");
}

bool HostSide::run_wrapper() {
  obstacle_ = "the host compiler is a wrapper, which runs every time";
  Step step{.name = "host wrapper", .command = {step_.words}, .may_be_wrapper = true};
  if (hides_scratch_) {
    step.command.environment =
        host_wrapper_variables(step_.words[0], inputs_.host_compiler().driver, runner_.scratch());
    if (!runner_.local_store()) step.command.environment["CUWELD_DISABLE"] = "1";
  }
  const std::optional<StepResult> result =
      runner_.run(step, context_.results.when_cancelled(step_.index));
  if (!result || !context_.results.set(step_.index, *result)) return false;
  object_ = read_temporary(step_.outputs[0]);
  runner_.keep_background_processes();
  return true;
}

// GCC orders the strings of debug information by their hashes, so the id must be in none of them.
bool HostSide::can_rename_with_debug_info() const {
  if (!inputs_.host_compiler().is_gcc) return false;
  const binary::Elf elf(object_);
  for (const char* name : {".debug_info", ".debug_str", ".debug_line_str"}) {
    const binary::Elf::Section* const section = elf.find(name);
    if (section && os::find(elf.contents(*section), module_id_) != std::string_view::npos)
      return false;
  }
  // Compressed sections could hide it.
  const binary::Elf::Section* const strings = elf.find(".debug_str");
  return strings && os::contains(elf.contents(*strings), "__cudaRegisterFatBinary") &&
         can_rename_in_host_code(os::MappedFile(step_.input).bytes(), module_id_,
                                 context_.job.base_dirs);
}

bool HostSide::make_object() {
  if (inputs_.host_is_wrapped()) return run_wrapper();
  const std::string output = runner_.temporary("host.o");
  if (attaches_late_) {
    assemble(output);
  } else if (!compile("-c", output)) {
    return false;
  }
  // The assembly cannot be renamed, as it has long strings cut into lines.
  object_ = with_module_id(read_temporary(output), module_id_in_assembly_, module_id_);
  if (!attaches_late_) is_renamable_ = can_rename_with_debug_info();
  if (assembler_includes_.are_possible_in(os::MappedFile(step_.input).bytes()))
    obstacle_ = "its inline assembly reads a file";
  return true;
}

}  // namespace cuweld::launcher
