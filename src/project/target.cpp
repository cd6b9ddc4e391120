#include "project/target.h"

#include "nvcc/command_line.h"
#include "os/text.h"

namespace cuweld::project {

bool Step::has(std::string_view argument) const { return os::has(arguments, argument); }

std::vector<std::filesystem::path> Compile::include_folders() const {
  std::vector<std::filesystem::path> folders;
  for (const std::string& each : nvcc::CommandLine(arguments).include_directories()) {
    folders.push_back(directory / each);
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
    if (!os::has(call->arguments, name)) break;
    if (call->own()) found = call;
  }
  return found;
}

}  // namespace cuweld::project
