#include "launcher/compile/back_end_cache.h"

#include "launcher/compile/front_end_hook.h"
#include "launcher/keys/module_id.h"
#include "launcher/keys/ptx_line_info.h"
#include "launcher/steps/files.h"
#include "os/mapped_file.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {

std::string relocated_ptx(const CachedSteps& entry, const BaseDirs& base_dirs,
                          const std::string& module_id) {
  return with_module_id_in_ptx(with_files_moved(entry.outputs.at(0), entry.base_dirs, base_dirs),
                               entry.module_id.text, module_id);
}

BackEndCache::BackEndCache(CompileContext& context, const CompileInputs& inputs,
                           const CompileCache& cache, const PlannedStep& step, Words words)
    : context_(context), inputs_(inputs), cache_(cache), step_(step), words_(std::move(words)) {}

std::optional<StepResult> BackEndCache::run(const os::StopCondition& cancel) {
  const auto run_cicc = [&](const os::Variables& variables) {
    return context_.try_run(step_, words_, cancel, variables);
  };
  if (!inputs_.read_by(step_).annotated) return run_cicc({});
  // What an earlier run left must not pass for this one's.
  std::filesystem::remove(step_.value_of("--gen_device_file_name"));
  HookedRun hooked = run_with_front_end_hook(step_.outputs[0], run_cicc, [&] { return restore(); });
  if (!hooked.result || hooked.result->status != 0) return hooked.result;
  if (hooked.was_stopped) {
    // Only cicc knows whether it would have gone on after an error.
    if (os::contains(hooked.result->err, "error")) return run_cicc({});
    hooked.result->cost += cost_saved_;
    context_.runner.record_reuse("cicc back end");
  } else if (key_ && hooked.back_end_was_silent && files_ == key_of_front_end_files()) {
    store();
  }
  return hooked.result;
}

// A cicc that wrote more after the pause cannot be stopped there.
cache::Key BackEndCache::key_of_front_end_files() const {
  return cache::key_of(
      os::hash_of_file(step_.value_of("--gen_device_file_name")).value_or(os::Digest()),
      os::hash_of_file(step_.outputs[1]).value_or(os::Digest()));
}

cache::Key BackEndCache::key_of_columns(std::string_view ptx) const {
  if (!context_.plan.device_records_locations) return {};
  return hash_of_located_lines(ptx, os::MappedFile(step_.input).bytes());
}

bool BackEndCache::restore() {
  const BaseDirs& dirs = context_.job.base_dirs;
  std::optional<std::string> device_c = os::try_read(step_.value_of("--gen_device_file_name"));
  module_id_ = os::try_read(nvcc::value_in(words_, "--module_id_file_name")).value_or("");
  if (!device_c || !is_id_of(context_.job.command.source, module_id_)) return false;
  try {
    key_ = front_end_key(std::move(*device_c), *inputs_.read_by(step_).annotated, module_id_,
                         context_.plan.device_records_locations ? &dirs : nullptr);
  } catch (const UnreadableSource&) {
    return false;
  }
  if (!key_) return false;
  key_ = cache_.key_of(step_, "back end", *key_, inputs_.key_of_paths_in_ptx());
  files_ = key_of_front_end_files();
  std::string ptx;
  const std::optional<CachedSteps> entry = cache_.find(*key_, [&](const CachedSteps& found) {
    ptx = relocated_ptx(found, dirs, module_id_);
    return found.columns == key_of_columns(ptx);
  });
  front_end_ended_ = now();
  if (!entry) return false;
  write_temporary(step_.outputs[0], ptx);
  cost_saved_ = entry->results.at(0).cost;
  return true;
}

void BackEndCache::store() const {
  CachedSteps entry;
  entry.results = {{.cost = now() - front_end_ended_}};
  entry.module_id.text = module_id_;
  entry.base_dirs = context_.job.base_dirs;
  const std::string& ptx = entry.outputs.emplace_back(read_temporary(step_.outputs[0]));
  if (has_located_name(ptx) || has_id_as_data(ptx, module_id_)) return;
  entry.columns = key_of_columns(ptx);
  cache_.store(*key_, std::move(entry), Scope::any);
}

}  // namespace cuweld::launcher
