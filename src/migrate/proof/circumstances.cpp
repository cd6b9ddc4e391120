#include "migrate/proof/circumstances.h"

#include <memory>

#include "os/shared_files.h"
#include "os/text.h"
#include "project/paths.h"
#include "project/source_text.h"

namespace cuweld::migrate {
namespace {

using project::SourceText;

std::set<std::string> folders_besides_toolkit(const Snapshot& commands) {
  std::set<std::string> folders;
  for (const Record& record : commands) {
    const auto found = record.settings.find({Aspect::include_folders});
    if (found == record.settings.end()) continue;
    for (std::string& folder : os::split(found->second, "\n")) folders.insert(std::move(folder));
  }
  std::erase_if(folders, [](const std::string& folder) { return is_toolkit_folder(folder); });
  return folders;
}

std::vector<SourceText> texts_read_by(const project::Project& project, const Snapshot& commands) {
  project::SourceTexts texts(project);
  std::vector<SourceText> read;
  std::set<std::filesystem::path> seen;
  for (const project::Compile& compile : project.compiles()) {
    for (const SourceText* text : texts.read_by(compile)) {
      if (seen.insert(text->path).second) read.push_back(*text);
    }
  }
  const std::set<std::string> folders = folders_besides_toolkit(commands);
  for (std::size_t i = 0; i < read.size(); ++i) {
    std::set<std::string> places = folders;
    places.insert(read[i].path.parent_path().string());
    for (const SourceText::Include& include : std::vector(read[i].includes)) {
      for (const std::string& folder : places) {
        const std::filesystem::path file = project::resolved(include.name, folder);
        std::error_code missing;
        if (seen.insert(file).second && std::filesystem::is_regular_file(file, missing)) {
          read.push_back(texts.of(std::filesystem::canonical(file)));
        }
      }
    }
  }
  return read;
}

// The headers that a file asks about with __has_include.
void add_probed_headers(const SourceText& text, std::set<std::string>& names) {
  const std::vector<std::size_t> probes = text.find("__has_include");
  const std::string bytes = probes.empty() ? "" : os::try_read(text.path).value_or("");
  for (const std::size_t offset : probes) {
    std::string_view rest = std::string_view(bytes).substr(std::min(offset, bytes.size()));
    const std::vector<std::string> words = os::split(os::take_line(rest), " \t()<>\"");
    if (words.size() > 1) names.insert(words[1]);
  }
}

}  // namespace

Circumstances circumstances_of(const project::Project& project, const Snapshot& commands,
                               Toolkit toolkit) {
  const auto texts = std::make_shared<std::vector<SourceText>>(texts_read_by(project, commands));
  std::set<std::string> included;
  std::set<std::string> probed;
  for (const SourceText& text : *texts) {
    for (const SourceText::Include& include : text.includes) included.insert(include.name);
    add_probed_headers(text, probed);
  }
  auto mention = [texts, known = std::map<std::string, bool>()](std::string_view name) mutable {
    const auto [answer, is_new] = known.try_emplace(std::string(name));
    if (is_new) {
      answer->second = std::ranges::any_of(
          *texts, [&](const SourceText& text) { return !text.find(name).empty(); });
    }
    return answer->second;
  };
  return {std::move(mention), std::move(toolkit),
          IncludeOrders(std::move(included), std::move(probed))};
}

}  // namespace cuweld::migrate
