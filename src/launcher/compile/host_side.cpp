#include "launcher/compile/host_side.h"

#include <filesystem>

#include "launcher/compile/assembler_includes.h"
#include "launcher/compile/dependency_file.h"
#include "launcher/compile/host_wrapper.h"
#include "launcher/compile/late_fatbin.h"
#include "launcher/compile/module_id.h"
#include "launcher/compile/preprocessed.h"
#include "nvcc/unsupported_command.h"
#include "os/mapped_file.h"
#include "os/text.h"

namespace cuweld::launcher {

// Debug information holds the fatbin's size, and Clang reads inline assembly before it writes it.
HostSide::HostSide(const Bench& bench, bool hides_scratch)
    : bench_(bench),
      step_(bench.recipe.only(Stage::host)),
      hides_scratch_(hides_scratch),
      attaches_late_(!bench.inputs.host_is_wrapped() && bench.inputs.host_compiler().is_gcc &&
                     !bench.inputs.host_compiler().has_debug_info),
      fatbin_file_(bench.recipe.only(Stage::fatbinary).outputs[0]),
      assembler_report_(bench.workshop.temporary("assembler.d")) {}

// `job` is -c or -S.
Workshop::Words HostSide::command(std::string_view job, const std::string& input,
                                  const std::string& output) const {
  Workshop::Words words = step_.words;
  std::ranges::replace(words, "-c", job);
  std::ranges::replace(words, step_.input, input);
  std::ranges::replace(words, step_.outputs[0], output);
  return words;
}

Workshop::Words HostSide::fatbinary_command(const std::string& output, bool with_images) const {
  Workshop::Words words;
  for (const std::string& word : bench_.recipe.only(Stage::fatbinary).words) {
    if (with_images || !word.starts_with("--image"))
      words.push_back(os::replace_all(word, fatbin_file_, output));
  }
  return words;
}

bool HostSide::compile(std::string_view job, const std::string& output) {
  const std::string scratch = std::filesystem::path(output).parent_path();
  const std::string rule = output + ".d";
  Workshop::Words words = command(job, step_.input, output);
  words.insert(words.end(), {"-MD", "-MT", "x", "-MF", rule});
  if (hides_scratch_) words.insert(words.begin() + 1, option_that_hides(scratch));
  if (job == "-c") ask_for_assembler_report(words);
  if (!bench_.workshop.run(step_, words)) return false;
  std::vector<std::string> headers = read_prerequisites(read_temporary(rule));
  std::erase_if(headers, [&](const std::string& file) { return file.starts_with(scratch); });
  late_headers_ = bench_.inputs.survey_late_headers(headers);
  return true;
}

cache::Key HostSide::key() const {
  const os::MappedFile code(step_.input);
  const std::string stub =
      read_temporary(bench_.recipe.steps[bench_.recipe.stub_writer].outputs[1]);
  const bool has_places = bench_.inputs.host_records_places();
  const std::string as_id = is_renamable_ ? blank_of(module_id_) : module_id_;
  const auto digest = [&](std::string_view text) {
    std::string tokens =
        read_preprocessed(text, has_places ? Layout::kept : Layout::dropped).tokens;
    return os::hash(with_module_id(std::move(tokens), module_id_, as_id));
  };
  const std::size_t host_pass = bench_.recipe.only(Stage::cudafe).after[0];
  return bench_.memo.key_of(
      step_, frame_, digest(code.bytes()), digest(bench_.workshop.without_scratch(stub)), as_id,
      bench_.inputs.stream(host_pass).stretches, bench_.job.place(bench_.inputs.host_anchors()));
}

bool HostSide::compile_ahead(const std::string& module_id) {
  if (!attaches_late_) return true;
  module_id_ = assemblys_module_id_ = module_id;
  is_renamable_ = only_carries(os::MappedFile(step_.input).bytes(), module_id, bench_.job.roots);
  bench_.workshop.run_helper("fatbin frame", fatbinary_command(fatbin_file_, false));
  frame_ = split_fatbin_source(read_temporary(fatbin_file_)).frame;
  write_temporary(fatbin_file_, frame_);

  const cache::Key key = this->key();
  Account& account = bench_.workshop.account(step_);
  if (std::optional<Work> work = bench_.memo.find(key)) {
    assembly_ = std::move(work->outputs.at(0));
    assemblys_module_id_ = work->module_id.text;
    account = work->accounts.at(0);
    late_headers_ = std::move(work->late_headers);
    bench_.ledger.note_reuse(name_of(Stage::host));
    return true;
  }
  const std::string output = bench_.workshop.temporary("host.s");
  if (!compile("-S", output)) return false;
  assembly_ = read_temporary(output);
  Work work;
  work.outputs = {assembly_};
  work.accounts = {account};
  work.late_headers = late_headers_;
  work.module_id.text = module_id;
  bench_.memo.keep(key, work, account.said.empty() ? Scope::any : Scope::same_text);
  return true;
}

bool HostSide::pack_images() {
  const std::string output =
      attaches_late_ ? bench_.workshop.temporary("images.fatbin.c") : fatbin_file_;
  return bench_.workshop.run(bench_.recipe.only(Stage::fatbinary), fatbinary_command(output, true));
}

void HostSide::ask_for_assembler_report(Workshop::Words& words) const {
  if (!bench_.inputs.host_compiler().is_gcc) return;
  std::ranges::move(assembler_report_options(assembler_report_), std::back_inserter(words));
}

bool HostSide::has_assembler_includes() const {
  return bench_.inputs.host_compiler().is_gcc
             ? reports_includes(read_temporary(assembler_report_), bench_.workshop.temporary(""))
             : may_have_assembler_include(os::MappedFile(step_.input).bytes());
}

bool HostSide::run_wrapper() {
  const std::string scratch = std::filesystem::path(step_.input).parent_path();
  os::Variables variables;
  if (hides_scratch_) {
    variables =
        host_wrapper_variables(step_.words[0], bench_.inputs.host_compiler().driver, scratch);
    if (!bench_.ledger.local_store()) variables["CUWELD_DISABLE"] = "1";
  }
  if (!bench_.workshop.run_wrapper(step_, variables)) return false;
  object_ = read_temporary(step_.outputs[0]);
  return true;
}

bool HostSide::finish() {
  if (bench_.inputs.host_is_wrapped()) return run_wrapper();
  const std::string output = bench_.workshop.temporary("host.o");
  if (attaches_late_) {
    const FatbinSource fatbin =
        split_fatbin_source(read_temporary(bench_.workshop.temporary("images.fatbin.c")));
    if (fatbin.frame != frame_) {
      throw nvcc::UnsupportedCommand("host code that depends on the device code");
    }
    const std::string whole = bench_.workshop.temporary("whole.s");
    write_temporary(whole, attach_fatbin(std::move(assembly_), fatbin.data));
    Workshop::Words words = command("-c", whole, output);
    std::ranges::replace(words, "c++", "assembler");
    ask_for_assembler_report(words);
    if (!bench_.workshop.run_helper("assemble", words).empty()) {
      throw nvcc::UnsupportedCommand("a warning from the assembler");
    }
  } else if (!compile("-c", output)) {
    return false;
  }
  // Not in the assembly, where a long string is cut into lines.
  object_ = with_module_id(read_temporary(output), assemblys_module_id_, module_id_);
  is_cacheable_ = !has_assembler_includes();
  return true;
}

}  // namespace cuweld::launcher
