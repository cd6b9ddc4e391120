#include "os/spawn-win32.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <map>
#include <optional>

#include "os/environment.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "os/text.h"

namespace cuweld::os {
namespace {

std::string suffix_of(const std::filesystem::path& file) {
  return lower_case(file.extension().string());
}

// Left to itself, Windows would look in the current folder first, and guess where a name with
// spaces ends.
std::filesystem::path locate(const Command& command) {
  const std::string& name = command.arguments.at(0);
  const std::filesystem::path path = name;
  if (is_one_of(suffix_of(path), {".bat", ".cmd"})) {
    throw Error(fmt::format("cannot run {}: a batch file would take its arguments for code", name),
                "name the program that it starts, or put `cmd /c` before it");
  }
  const std::optional<std::filesystem::path> found =
      path.has_parent_path() ? with_exe_suffix(command.directory / path) : find_program(name);
  if (found) return *found;
  throw Error(fmt::format("cannot run {}: {}", name, describe_error(ERROR_FILE_NOT_FOUND)),
              "install it, or put its folder on PATH");
}

// Backslashes stand for themselves, except before a quote.
std::string quoted_argument(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string::npos)
    return argument;
  std::string word = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') word.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    word += c;
  }
  return word.append(backslashes, '\\') + '"';
}

struct IgnoringCase {
  bool operator()(const std::wstring& left, const std::wstring& right) const {
    return CompareStringOrdinal(left.c_str(), -1, right.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

// NAME=value, each ended by a null and all by another, sorted as Windows wants them.
std::wstring environment_for(const Command& command) {
  std::map<std::wstring, std::wstring, IgnoringCase> variables;
  wchar_t* const inherited = GetEnvironmentStringsW();
  for (std::wstring_view entry = inherited; !entry.empty(); entry = entry.end() + 1) {
    const std::size_t equals = entry.find(L'=', 1);  // "=C:" names the current folder of a drive.
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  FreeEnvironmentStringsW(inherited);
  for (const auto& [name, value] : command.environment) variables[widen(name)] = widen(value);

  std::wstring block;
  for (const auto& [name, value] : variables) block += name + L'=' + value + L'\0';
  return block + L'\0';
}

// The streams of a child, and no other handle: the pipe of another thread's child least of all.
class Redirection {
 public:
  Redirection(STARTUPINFOEXW& start, const Handle& output)
      : nothing_(CreateFileW(L"NUL", GENERIC_READ, share_all, nullptr, OPEN_EXISTING, 0, nullptr)),
        handles_{nothing_.get(), output.get()} {
    for (HANDLE each : handles_)
      SetHandleInformation(each, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    storage_.resize(size);
    InitializeProcThreadAttributeList(list(), 1, 0, &size);
    UpdateProcThreadAttribute(list(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles_.data(),
                              sizeof handles_, nullptr, nullptr);
    start.lpAttributeList = list();
    start.StartupInfo.hStdInput = nothing_.get();
    start.StartupInfo.hStdOutput = start.StartupInfo.hStdError = output.get();
  }

  ~Redirection() { DeleteProcThreadAttributeList(list()); }

 private:
  LPPROC_THREAD_ATTRIBUTE_LIST list() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data());
  }

  Handle nothing_;
  std::array<HANDLE, 2> handles_;
  std::vector<char> storage_;
};

void let_descendants_die_with_us(bool they_die) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_BREAKAWAY_OK | (they_die ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
  SetInformationJobObject(job_of_descendants(), JobObjectExtendedLimitInformation, &limits,
                          sizeof limits);
}

}  // namespace

std::filesystem::path with_exe_suffix(std::filesystem::path program) {
  return suffix_of(program) == ".exe" ? program : program += ".exe";
}

std::string command_line(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += (line.empty() ? "" : " ") + quoted_argument(argument);
  }
  return line;
}

HANDLE job_of_descendants() {
  static const HANDLE job = CreateJobObjectW(nullptr, nullptr);
  return job;
}

Handle spawn(const Command& command, const Handle* output) {
  const std::filesystem::path program = locate(command);
  std::wstring line = widen(command_line(command.arguments));
  std::wstring variables = environment_for(command);
  STARTUPINFOEXW start = {{.cb = sizeof start,
                           .dwFlags = STARTF_USESTDHANDLES,
                           .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                           .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                           .hStdError = GetStdHandle(STD_ERROR_HANDLE)}};
  std::optional<Redirection> redirection;
  if (output != nullptr) redirection.emplace(start, *output);

  // Suspended, so that it is in the job before it has children of its own.
  PROCESS_INFORMATION child = {};
  if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                      CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                      variables.data(),
                      command.directory.empty() ? nullptr : command.directory.c_str(),
                      &start.StartupInfo, &child)) {
    throw Error(fmt::format("cannot run {}: {}", command.arguments[0], describe_error()),
                "install it, or put its folder on PATH");
  }
  const Handle thread(child.hThread);
  AssignProcessToJobObject(job_of_descendants(), child.hProcess);
  ResumeThread(thread.get());
  return Handle(child.hProcess);
}

int status_of(const Handle& process) {
  DWORD status = 1;
  WaitForSingleObject(process.get(), INFINITE);
  GetExitCodeProcess(process.get(), &status);
  return static_cast<int>(status);
}

// No process can become another here. So this one waits, leaves Ctrl-C to the command, and takes
// the command with it if it is killed.
void exec(std::vector<std::string> arguments) {
  const InterruptShield shield;
  let_descendants_die_with_us(true);
  const int status = status_of(spawn({.arguments = std::move(arguments)}, nullptr));
  // The compiles beside this one may be using a server that it started, such as mspdbsrv.
  let_descendants_die_with_us(false);
  std::exit(status);
}

}  // namespace cuweld::os
