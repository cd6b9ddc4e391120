#include "os/spawn-posix.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cstring>

#include "os/environment.h"
#include "os/error.h"

namespace cuweld::os {
namespace {

std::vector<std::string> environment_for(const Command& command) {
  std::vector<std::string> entries;
  for (const std::string_view inherited : whole_environment()) {
    const std::string name(inherited.substr(0, inherited.find('=')));
    if (!command.environment.contains(name)) entries.emplace_back(inherited);
  }
  for (const auto& [name, value] : command.environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

Error cannot_run(const std::string& program, int cause) {
  return Error(fmt::format("cannot run {}: {}", program, std::strerror(cause)),
               "install it, or put its folder on PATH");
}

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Error(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  }
  return ends;
}

// What posix_spawn() is to do before the command starts.
struct Preparations {
  Preparations(const Descriptor& out, const Descriptor& err) {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err.get(), STDERR_FILENO);
  }

  ~Preparations() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }

  pid_t start(const Command& command) {
    if (!command.directory.empty()) {
      posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
    }
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> variables = environment_for(command);
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, arguments.at(0).c_str(), &actions, &attributes,
                     null_terminated(arguments).data(), null_terminated(variables).data());
    if (failure != 0) throw cannot_run(arguments[0], failure);
    return child;
  }

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
};

}  // namespace

Pipe::Pipe() : Pipe(open_pipe()) {}

pid_t spawn(const Command& command, const Descriptor& out, const Descriptor& err, pid_t group) {
  Preparations child(out, err);
  posix_spawn_file_actions_addopen(&child.actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_setpgroup(&child.attributes, group);
  if (group != 0) posix_spawnattr_setflags(&child.attributes, POSIX_SPAWN_SETPGROUP);
  return child.start(command);
}

void spawn_detached(const Command& command, const Descriptor& in, const Descriptor& out) {
  Preparations child(out, out);
  posix_spawn_file_actions_adddup2(&child.actions, in.get(), STDIN_FILENO);
  // Make and Ninja would wait for it to close the pipes that we inherited from them.
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    if (number > STDERR_FILENO) posix_spawn_file_actions_addclose(&child.actions, number);
  }
  posix_spawnattr_setflags(&child.attributes, POSIX_SPAWN_SETSID);
  child.start(command);
}

int status_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

void exec(std::vector<std::string> arguments) {
  execvp(arguments.at(0).c_str(), null_terminated(arguments).data());
  throw cannot_run(arguments[0], errno);
}

}  // namespace cuweld::os
