#include "project/trace.h"

#include "os/error.h"
#include "os/files.h"
#include "os/text.h"

namespace cuweld::project {

const Call& Trace::add(Call call) {
  call.index = calls_.size();
  const Call& added = calls_.emplace_back(std::move(call));
  calls_by_command_[added.command].push_back(&added);
  return added;
}

const std::vector<const Call*>& Trace::calls(std::string_view command) const {
  static const std::vector<const Call*> none;
  const auto found = calls_by_command_.find(command);
  return found == calls_by_command_.end() ? none : found->second;
}

const listfile::File& Script::syntax() const {
  if (!syntax_) {
    try {
      syntax_.emplace(path_, os::read_file(path_));
    } catch (const os::Error&) {
      syntax_.emplace(path_, "");
    }
  }
  return *syntax_;
}

bool Directory::contains(const Directory& other) const {
  const Directory* directory = &other;
  while (directory && directory != this) directory = directory->parent;
  return directory != nullptr;
}

const Call* Call::own_call() const {
  const Call* call = this;
  while (call && !call->own()) call = call->caller;
  return call;
}

const listfile::Command* Call::written() const {
  const listfile::Command* found = script->syntax().command_at(line);
  const bool matches =
      found && found->name == command && found->arguments.size() == arguments.size();
  return matches ? found : nullptr;
}

std::vector<Word> Call::words() const {
  std::vector<Word> words;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& text = arguments[i];
    const bool is_plain = !text.empty() && !os::contains(text, ";");
    if (is_plain || (written() && written()->arguments[i].kind != listfile::TokenKind::unquoted)) {
      words.push_back({text, this, i});
    } else {
      for (std::string& element : split_list(text)) words.push_back({std::move(element), this, i});
    }
  }
  return words;
}

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> elements(1);
  int open_expressions = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list.substr(i, 2) == "$<") ++open_expressions;
    if (list[i] == '>' && open_expressions > 0) --open_expressions;
    if (list.substr(i, 2) == "\\;") {
      elements.back() += list[++i];
    } else if (list[i] != ';' || open_expressions > 0) {
      elements.back() += list[i];
    } else if (!elements.back().empty()) {
      elements.emplace_back();
    }
  }
  if (elements.back().empty()) elements.pop_back();
  return elements;
}

}  // namespace cuweld::project
