#include "project/target.h"

#include <algorithm>

namespace cuweld::project {

bool Step::has(std::string_view argument) const {
  return std::ranges::find(arguments, argument) != arguments.end();
}

std::vector<std::filesystem::path> Compile::include_folders() const {
  std::vector<std::filesystem::path> folders;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    for (const std::string_view option : {"-I", "-isystem=", "-isystem", "-idirafter", "-iquote"}) {
      if (!arguments[i].starts_with(option)) continue;
      const bool is_separate = arguments[i] == option && i + 1 < arguments.size();
      folders.push_back(directory /
                        (is_separate ? arguments[i + 1] : arguments[i].substr(option.size())));
      break;
    }
  }
  return folders;
}

bool Target::is_on(std::string_view key) const {
  const Value* value = property(key);
  return value && value->is_true();
}

bool Target::is_shared() const {
  return type == TargetType::shared_library || type == TargetType::module_library;
}

bool Target::by_findcuda() const {
  const Call* caller = created_by->caller;
  return caller && caller->command.starts_with("cuda_add_") &&
         created_by->script->path().filename() == "FindCUDA.cmake";
}

const Call* Target::declaration() const {
  const Call* found = created_by->own_call();
  // Goes out through the callers for as long as the name was one of their arguments.
  for (const Call* call = found; call && call->caller && call->caller->definition;) {
    call = call->caller;
    if (std::ranges::find(call->arguments, name) == call->arguments.end()) break;
    if (call->own()) found = call;
  }
  return found;
}

}  // namespace cuweld::project
