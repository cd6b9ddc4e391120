#include "repair/draft.h"

#include <utility>

#include "os/files.h"

namespace cuweld::repair {

std::optional<Texts> Draft::edited(Texts texts, const std::vector<listfile::Edit>& edits) {
  std::map<std::filesystem::path, std::vector<listfile::Edit>> edits_by_file;
  for (const listfile::Edit& edit : edits) {
    std::error_code missing;
    const auto file = std::filesystem::canonical(edit.file, missing).lexically_relative(copy_);
    if (missing || file.empty() || *file.begin() == "..") return std::nullopt;
    edits_by_file[file].push_back({file, edit.span, edit.text});
  }
  for (auto& [file, its_edits] : edits_by_file) {
    if (!originals_.contains(file)) originals_[file] = os::read_file(copy_ / file);
    std::string& text = texts.try_emplace(file, originals_[file]).first->second;
    std::optional<std::string> result = listfile::apply(text, std::move(its_edits));
    if (!result) return std::nullopt;
    text = std::move(*result);
    if (text == originals_[file]) texts.erase(file);
  }
  return texts;
}

void Draft::show(const Texts& texts) {
  for (const auto& [file, text] : texts) {
    if (!originals_.contains(file)) originals_[file] = os::read_file(copy_ / file);
  }
  for (const auto& [file, original] : originals_) {
    const auto edited = texts.find(file);
    const std::string& text = edited == texts.end() ? original : edited->second;
    if (os::read_file(copy_ / file) != text) os::write_file(copy_ / file, text);
  }
}

std::vector<Change> Draft::changes(const Texts& texts) const {
  std::vector<Change> result;
  for (const auto& [file, text] : texts) result.push_back({file, originals_.at(file), text});
  return result;
}

}  // namespace cuweld::repair
