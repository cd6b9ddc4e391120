#include "repair/editable_copy.h"

#include <utility>

#include "os/files.h"

namespace cuweld::repair {

std::optional<EditedFiles> EditableCopy::edited(EditedFiles files,
                                                const std::vector<listfile::Edit>& edits) {
  std::map<std::filesystem::path, std::vector<listfile::Edit>> edits_by_file;
  for (const listfile::Edit& edit : edits) {
    std::error_code missing;
    const auto file = std::filesystem::canonical(edit.file, missing).lexically_relative(root_);
    if (missing || file.empty() || *file.begin() == "..") return std::nullopt;
    edits_by_file[file].push_back({file, edit.span, edit.text});
  }
  for (auto& [file, its_edits] : edits_by_file) {
    if (!originals_.contains(file)) originals_[file] = os::read_file(root_ / file);
    std::string& text = files.try_emplace(file, originals_[file]).first->second;
    std::optional<std::string> result = listfile::apply(text, std::move(its_edits));
    if (!result) return std::nullopt;
    text = std::move(*result);
    if (text == originals_[file]) files.erase(file);
  }
  return files;
}

void EditableCopy::write(const EditedFiles& files) {
  for (const auto& [file, text] : files) {
    if (!originals_.contains(file)) originals_[file] = os::read_file(root_ / file);
  }
  for (const auto& [file, original] : originals_) {
    const auto edited = files.find(file);
    const std::string& text = edited == files.end() ? original : edited->second;
    if (os::read_file(root_ / file) != text) os::write_file(root_ / file, text);
  }
}

std::vector<Change> EditableCopy::changes(const EditedFiles& files) const {
  std::vector<Change> result;
  for (const auto& [file, text] : files) result.push_back({file, originals_.at(file), text});
  return result;
}

}  // namespace cuweld::repair
