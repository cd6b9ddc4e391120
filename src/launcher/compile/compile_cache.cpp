#include "launcher/compile/compile_cache.h"

#include "os/text.h"

namespace cuweld::launcher {

CompileCache::CompileCache(const CompileContext& context, const CompileInputs& inputs)
    : job_(context.job), runner_(context.runner), inputs_(inputs) {
  const cache::Key any = cache::key_of(key_version, job_.variables);
  const cache::Key same_source = cache::key_of(any, job_.key_of_source_path());
  scopes_ = {any, same_source,
             cache::key_of(same_source, job_.key_of_dirs(), inputs.text(), job_.locale)};
}

Words CompileCache::portable_command(const PlannedStep& step) const {
  const std::string scratch = runner_.temporary("");
  Words words;
  for (const std::string& word : step.words) {
    if (word != job_.command.object)
      words.push_back(job_.base_dirs.portable_text(os::replace_all(word, scratch, "")));
  }
  return words;
}

std::optional<CachedSteps> CompileCache::find(
    const cache::Key& key, const std::function<bool(const CachedSteps&)>& fits) const {
  std::vector<cache::Key> keys;
  for (const cache::Key& scope : scopes_) keys.push_back(cache::key_of(key, scope));
  return runner_.cache().find_first<CachedSteps>(keys, [&](const CachedSteps& entry) {
    return entry.late_headers.is_current(job_.base_dirs, nullptr) && (!fits || fits(entry));
  });
}

void CompileCache::store(const cache::Key& key, const CachedSteps& entry, Scope scope) const {
  runner_.cache().store(cache::key_of(key, scopes_.at(static_cast<std::size_t>(scope))), entry);
}

}  // namespace cuweld::launcher
