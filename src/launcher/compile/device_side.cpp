#include "launcher/compile/device_side.h"

#include <thread>

#include "launcher/compile/markers.h"
#include "launcher/compile/module_id.h"
#include "launcher/compile/rename.h"
#include "nvcc/unsupported_command.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

const Stream& stream_read_by(const Step& step, const Bench& bench) {
  const auto writer = std::ranges::find(step.after, Stage::preprocess, [&](std::size_t index) {
    return bench.recipe.steps[index].stage;
  });
  return bench.inputs.stream(*writer);
}

constexpr std::string_view scratch_mark = "\3/";

// The stub names itself in its line markers, and debug information must not find it under two
// names.
std::string moved(std::string_view file, std::string bytes, std::string_view from,
                  std::string_view to) {
  return file.ends_with(".stub.c") ? os::replace_all(std::move(bytes), from, to) : std::move(bytes);
}

}  // namespace

void DeviceSide::restore(const Step& step, const Work& work) const {
  const Roots& roots = bench_.job.roots;
  const std::string& old_id = work.module_id.text;
  for (std::size_t i = 0; i < step.outputs.size(); ++i) {
    const std::string& file = step.outputs[i];
    std::string bytes =
        moved(file, work.outputs.at(i), scratch_mark, bench_.workshop.temporary(""));
    const bool is_host_code = file.ends_with(".stub.c") || file.ends_with(".cpp");
    if (is_host_code && work.roots.spelt() != roots.spelt()) {
      bytes = with_markers_moved(bytes, work.roots, roots);
    }
    write_temporary(file, with_module_id(std::move(bytes), old_id, module_id_));
  }
  const auto& [said, cost] = work.accounts.at(0);
  bench_.workshop.account(step) = {with_module_id(said, old_id, module_id_), cost};
  bench_.ledger.note_reuse(name_of(step.stage));
}

void DeviceSide::keep(const Step& step, const cache::Key& key, bool is_renamable) const {
  Work work;
  work.accounts = {bench_.workshop.account(step)};
  work.roots = bench_.job.roots;
  work.module_id = {module_id_, is_renamable};
  for (const std::string& output : step.outputs) {
    work.outputs.push_back(
        moved(output, read_temporary(output), bench_.workshop.temporary(""), scratch_mark));
  }
  Scope scope = is_renamable ? Scope::any : Scope::same_source;
  // ptxas speaks only of the PTX, which its key holds whole.
  if (step.stage != Stage::ptxas && !work.accounts[0].said.empty()) scope = Scope::same_text;
  bench_.memo.keep(key, work, scope);
}

bool DeviceSide::split_host_code(const Step& step, const std::string& given_id) {
  const cache::Key key = bench_.memo.key_of(step, stream_read_by(step, bench_).exact,
                                            bench_.job.place(bench_.inputs.code_anchors()));
  const std::string& source = bench_.job.command.source;
  if (const std::optional<Work> work = bench_.memo.find(key)) {
    module_id_ = module_id_for(source, work->module_id.text);
    restore(step, *work);
    knows_id_ = true;
    return true;
  }
  Workshop::Words words = step.words;
  if (!given_id.empty()) {
    std::erase(words, "--gen_module_id_file");
    write_temporary(bench_.recipe.module_id_file, given_id);
  }
  if (!bench_.workshop.run(step, words)) return false;
  module_id_ = read_temporary(bench_.recipe.module_id_file);
  if (!is_id_of(source, module_id_))
    throw nvcc::UnsupportedCommand("a module id of an unknown form");
  knows_id_ = true;
  keep(step, key);
  return true;
}

bool DeviceSide::await_module_id(const Step& step) const {
  while (!knows_id_ && bench_.workshop.is_wanted(step)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return knows_id_;
}

// cicc can work the module id out for itself, and nearly always comes to the one that cudafe++
// does. Returns whether it succeeded with that one.
bool DeviceSide::compile_ahead(const Step& step) {
  const std::string own_file = step.outputs[0] + ".module_id";
  Workshop::Words words = step.words;
  std::ranges::replace(words, bench_.recipe.module_id_file, own_file);
  words.insert(words.begin() + 1, "--gen_module_id_file");

  const auto may_agree = [&] {
    if (!knows_id_) return true;
    const std::string own_id = os::try_read(own_file).value_or("");
    return !is_random(module_id_) && (own_id.empty() || own_id == module_id_);
  };
  return bench_.workshop.run(step, words, may_agree) && await_module_id(step) &&
         os::try_read(own_file) == module_id_;
}

bool DeviceSide::compile(const Step& step) {
  const cache::Key key = bench_.memo.key_of(step, stream_read_by(step, bench_).exact,
                                            bench_.job.place(bench_.inputs.device_anchors()));
  const auto fits = [&](const Work& work) {
    const ModuleId& id = work.module_id;
    return await_module_id(step) &&
           (id.is_renamable ? blank_of(id.text) == blank_of(module_id_) : id.text == module_id_);
  };
  if (const std::optional<Work> work = bench_.memo.find(key, fits)) {
    restore(step, *work);
    if (!work->module_id.is_renamable) is_renamable_ = false;
  } else {
    const bool is_done = !knows_id_ && compile_ahead(step);
    if (!is_done && !(await_module_id(step) && bench_.workshop.run(step, step.words))) return false;
    const bool is_renamable = !hides_module_id(step);
    keep(step, key, is_renamable);
    if (!is_renamable) is_renamable_ = false;
  }
  if (os::contains(read_temporary(step.outputs[0]), module_id_)) holds_id_ = true;
  return true;
}

// LTO code and debug information hold names in forms that cannot be searched, so the front end's C
// stands for them. A remote step may not have brought that back.
bool DeviceSide::hides_module_id(const Step& step) const {
  const std::string code = read_temporary(step.outputs[0]);
  if (!bench_.recipe.device_records_places) return has_id_as_data(code, module_id_);
  const std::optional<std::string> c = os::try_read(step.value_of("--gen_device_file_name"));
  return !c || os::contains(*c, module_id_) || os::contains(code, module_id_);
}

bool DeviceSide::assemble(const Step& step) {
  // ptxas writes the names of debug information in ways of its own.
  const std::string as_id = bench_.recipe.device_records_times ? module_id_ : blank_of(module_id_);
  const cache::Key key = bench_.memo.key_of(
      step, os::hash(with_module_id(read_temporary(step.input), module_id_, as_id)),
      bench_.inputs.times());
  if (std::optional<Work> work = bench_.memo.find(key)) {
    // With ids of unlike lengths, the code holds neither.
    if (work->module_id.text.size() != module_id_.size()) work->module_id.text = module_id_;
    restore(step, *work);
    return true;
  }
  if (!bench_.workshop.run(step, step.words)) return false;
  keep(step, key);
  return true;
}

}  // namespace cuweld::launcher
