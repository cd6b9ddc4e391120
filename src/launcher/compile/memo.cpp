#include "launcher/compile/memo.h"

#include "os/text.h"

namespace cuweld::launcher {

Memo::Memo(const Job& job, const Inputs& inputs, const Workshop& workshop, Ledger& ledger)
    : job_(job), inputs_(inputs), workshop_(workshop), ledger_(ledger) {
  const cache::Key any = cache::key_of(key_version, job.settings);
  const cache::Key same_source = cache::key_of(any, job.key_of_source_path());
  scopes_ = {any, same_source, cache::key_of(same_source, job.place(), inputs.text(), job.locale)};
}

std::vector<std::string> Memo::portable_command(const Step& step) const {
  std::vector<std::string> words;
  for (const std::string& word : step.words) {
    if (word == job_.command.object) continue;
    words.push_back(job_.roots.portable_text(os::replace_all(word, workshop_.temporary(""), "")));
  }
  return words;
}

std::optional<Work> Memo::find(const cache::Key& key,
                               const std::function<bool(const Work&)>& fits) const {
  std::vector<cache::Key> keys;
  keys.reserve(scopes_.size());
  for (const cache::Key& scope : scopes_) keys.push_back(cache::key_of(key, scope));
  return ledger_.find_first<Work>(keys, [&](const Work& work) {
    return work.late_headers.holds(job_.roots, nullptr) && (!fits || fits(work));
  });
}

void Memo::keep(const cache::Key& key, const Work& work, Scope scope) {
  ledger_.keep(cache::key_of(key, scopes_.at(static_cast<std::size_t>(scope))), work);
}

}  // namespace cuweld::launcher
